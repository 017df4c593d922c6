import { SerialisedString } from '../../platform/http/serialised-string.js';
import { type EntryBody, imageTypeOf } from '../feeds/feed/feed.contract.js';
import type { ArrivedEntry } from '../reading/entries/arrival.queries.js';
import { firstWords } from './first-words.js';
import type { Contents, Item } from './greader.contract.js';
import { feedId, labelId, longItemId, READING_LIST, stateId } from './names.js';

export function contentsOf(id: string, entries: ArrivedEntry[], continuation?: string): Contents {
  return { id, updated: Math.floor(Date.now() / 1000), continuation, items: entries.map(itemOf) };
}

/** Apps' decoders refuse a null or an empty title, and some take the first link without looking, so every field has a value. */
function itemOf({ id, arrivedAt, origin, body: entry, source, flags, labels, wantsFullText }: ArrivedEntry): Item {
  const published = Math.floor(Date.parse(entry.publishedAt ?? entry.discoveredAt) / 1000);
  const href = entry.url ?? '';
  return {
    id: longItemId(id),
    title: entry.title || firstWords(entry.contentJson) || '(no title)',
    author: entry.author ?? '',
    published,
    updated: published,
    crawlTimeMsec: String(Math.floor(arrivedAt / 1000)),
    timestampUsec: String(arrivedAt),
    canonical: [{ href }],
    alternate: [{ href, type: 'text/html' }],
    enclosure: enclosuresOf(entry),
    categories: [
      READING_LIST,
      ...[...new Set(origin.category === null ? labels : [origin.category, ...labels])].map(labelId),
      ...(flags.is_read ? [stateId('read')] : []),
      ...(flags.is_starred ? [stateId('starred')] : []),
    ],
    origin: { streamId: feedId(source), title: origin.name, htmlUrl: origin.siteUrl ?? origin.url },
    // An app has one place for text, so the full text takes it where this user's source asks for that.
    summary: { content: (wantsFullText && entry.processing?.fullText) || new SerialisedString(entry.contentJson) },
  };
}

/** Apps show an enclosure as a picture only if its type is an image's, and have no other field for an item's picture. */
function enclosuresOf({ enclosures, details }: EntryBody): Item['enclosure'] {
  const image = details?.imageUrl;
  const files = enclosures.length === 0 && image ? [{ url: image, type: null, length: null }] : enclosures;
  const isImage = (url: string): boolean => url.split('?')[0] === image?.split('?')[0];
  return files.map(({ url, type, length }) => ({
    href: url,
    type: type ?? imageTypeOf(url) ?? (isImage(url) ? 'image/jpeg' : 'application/octet-stream'),
    length: length ?? undefined,
  }));
}
