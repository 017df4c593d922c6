import { api } from '../api/client.js';
import type { SignedMedia } from '../api/types.js';
import { copiedMedia, copyMedia } from './offline-copy.js';

/** Within the limits of `POST /media`, and of a body. */
const MAX_URLS = 100;
const MAX_URL_LENGTH = 8192;

const signed = new Map<string, string>();

async function sign(urls: string[]): Promise<void> {
  const unsigned = [...new Set(urls)].filter((url) => !signed.has(url) && url.length <= MAX_URL_LENGTH);
  while (unsigned.length > 0) {
    const some = unsigned.splice(0, MAX_URLS);
    const answer = await api.post<SignedMedia>('media', { urls: some });
    some.forEach((url, index) => answer.urls[index] && signed.set(url, answer.urls[index]));
  }
}

/** The media proxy's address for each of `urls` that has one. Without the server, those that the entry had before. */
export async function proxied(urls: string[], entryId?: string): Promise<Partial<Record<string, string>>> {
  if (urls.length === 0) return {};
  try {
    await sign(urls);
  } catch {
    return (entryId && (await copiedMedia(entryId))) || {};
  }
  const addresses = Object.fromEntries(urls.flatMap((url) => (signed.has(url) ? [[url, signed.get(url) ?? '']] : [])));
  if (entryId) copyMedia(entryId, addresses);
  return addresses;
}
