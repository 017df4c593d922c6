import type { Client } from './client.js';
import { until } from './until.js';

export const STARRED_STREAM = 'user/1/state/com.google/starred';

/** A file of stars in Google Reader's JSON. */
export function starredItems(items: object[], id = STARRED_STREAM) {
  return JSON.stringify({ id, items });
}

export function importEnded(user: Client, { id }: { id: string }) {
  return until(async () => {
    const current = await user.ok('GET', `/import/${id}`);
    return ['completed', 'failed'].includes(current.status) && current;
  });
}

export async function importFile(user: Client, file: string | Uint8Array) {
  return importEnded(user, await user.ok('POST', '/import/file', file));
}
