import { withoutLogin } from '../../../platform/html/addresses.js';
import { withoutControls } from '../../../platform/html/characters.js';
import { sanitiseHtml } from '../../../platform/html/sanitising/sanitise.js';
import { withoutTracking } from '../../../platform/html/tracking.js';
import type { EntryDetails, EntryVersion } from './feed-diff.js';
import type { Enclosure, Item } from '../parsing/feed-document.js';
import { encodeIdentity, type Identity } from '../identity/identity.js';
import { MAX_ENTRY_BYTES, MAX_URL_LENGTH } from '../parsing/limits.js';

const SHORTENED_NOTICE = '<p><em>This entry is too large to store whole. The rest is on the publisher’s site.</em></p>';
/** JSON takes at most three bytes for a UTF-16 unit of sanitised text, and the other fields are bounded. */
const LENGTH_THAT_ALWAYS_FITS = MAX_ENTRY_BYTES / 4;

/** The entry to store for an item: sanitised, and shortened if its JSON would pass the limit. */
export function toEntry(item: Item, identity: Identity): EntryVersion {
  const contentUpTo = (maxLength: number): string =>
    sanitiseHtml(item.html, item.base, { maxLength, pageUrl: item.url, idScope: item.guid ?? identity.raw });
  const entry = {
    identity: encodeIdentity(identity),
    title: item.readableTitle ?? item.title,
    url: item.url && withoutTracking(withoutLogin(item.url)),
    author: item.author,
    content: contentUpTo(2 * MAX_ENTRY_BYTES) + (item.isCut ? SHORTENED_NOTICE : ''),
    publishedAt: item.date === null ? null : new Date(item.date).toISOString(),
    enclosures: enclosuresToStore(item),
    details: detailsToStore(item),
  };
  for (let length = Infinity; entry.content.length > LENGTH_THAT_ALWAYS_FITS;) {
    const bytes = Buffer.byteLength(JSON.stringify(entry));
    if (bytes < MAX_ENTRY_BYTES) break;
    length = Math.floor(Math.min(length, entry.content.length) * (MAX_ENTRY_BYTES / bytes) * 0.95);
    entry.content = contentUpTo(length) + SHORTENED_NOTICE;
  }
  return entry;
}

export function enclosuresToStore({ enclosures }: Item): Enclosure[] {
  return enclosures.map((file) => ({ ...file, url: withoutLogin(file.url) }));
}

export function detailsToStore({ guid, tags, commentsUrl, imageUrl }: Item): EntryDetails {
  return {
    ...(guid && guid.length <= MAX_URL_LENGTH && { guid: withoutLogin(withoutControls(guid)) }),
    ...(tags.length > 0 && { tags }),
    ...(commentsUrl && { commentsUrl: withoutTracking(withoutLogin(commentsUrl)) }),
    ...(imageUrl && { imageUrl: withoutLogin(imageUrl) }),
  };
}
