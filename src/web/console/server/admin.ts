import { signal } from '@preact/signals';
import { ApiClient } from '../../shared/api/client.js';
import { ApiError } from '../../shared/api/errors.js';

const STORAGE_KEY = 'feedlog-operator-token';
const NOT_OPERATOR = "That is not the operator's token.";

export const token = signal(sessionStorage.getItem(STORAGE_KEY));

const bearer = (value: string | null): Record<string, string> => ({ authorization: `Bearer ${value}` });

export const admin = new ApiClient({
  headers: () => bearer(token.value),
  onRefusal: ({ status }) => status === 401 && signOut(),
  readTimeoutMs: 15_000,
});

export async function signIn(given: string): Promise<void> {
  // A token with any other character cannot be sent in a header, so it cannot be the operator's.
  if (!/^[!-ÿ]+$/.test(given)) throw new Error(NOT_OPERATOR);
  await new ApiClient({ headers: () => bearer(given) }).get('admin/event-types').catch((error: unknown) => {
    throw error instanceof ApiError && [401, 403].includes(error.status) ? new Error(NOT_OPERATOR) : error;
  });
  sessionStorage.setItem(STORAGE_KEY, given);
  token.value = given;
}

export function signOut(): void {
  sessionStorage.removeItem(STORAGE_KEY);
  token.value = null;
}
