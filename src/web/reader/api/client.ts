import { signal } from '@preact/signals';
import { ApiClient } from '../../shared/api/client.js';

/** False from a request that the server did not answer until one that it did. */
export const reachable = signal(true);

/** Counts the answers with status 401, each of which may mean that the session has ended. */
export const unauthorised = signal(0);

export const api = new ApiClient({
  // Another site's page cannot send this header, so the server takes the cookie only with it.
  headers: () => ({ 'feedlog-client': 'web' }),
  readTimeoutMs: 15_000,
  onStatus: (status) => {
    reachable.value = status !== undefined;
    if (status === 401) unauthorised.value++;
  },
});
