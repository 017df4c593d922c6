import type { z } from 'zod';
import { processingOf } from '../feeds/feed/feed.contract.js';
import type { ArrivedEntry } from '../reading/entries/arrival.queries.js';
import type { Contents, Item } from './greader.contract.js';
import { feedId, labelId, longItemId, READING_LIST, stateId } from './names.js';
import { entryJson } from '../reading/entries/entry.contract.js';
import type { entrySchema } from '../reading/entries/entry.contract.js';

/** `Contents` as JSON. The items' text is most of it, and goes out as the bytes that are stored. */
export function contentsJson(id: string, entries: ArrivedEntry[], continuation?: string): Buffer {
  const about: Omit<Contents, 'items'> = { id, updated: Math.floor(Date.now() / 1000), continuation };
  const items = entries.flatMap((entry, index) => [
    Buffer.from(`${index > 0 ? '}},' : ''}${opened(itemOf(entry))}"summary":{"content":`),
    contentJson(entry),
  ]);
  return Buffer.concat([
    Buffer.from(`${opened(about)}"items":[`),
    ...items,
    Buffer.from(items.length > 0 ? '}}]}' : ']}'),
  ]);
}

/** An object's JSON, ready for one more field. */
function opened(object: object): string {
  return `${JSON.stringify(object).slice(0, -1)},`;
}

/** An app has one place for text, so the full text takes it where this user's source asks for that. */
function contentJson({ body, wantsFullText }: ArrivedEntry): Buffer {
  const fullText = wantsFullText && processingOf(body)?.fullText;
  return fullText ? Buffer.from(JSON.stringify(fullText)) : body.json.subarray(body.contentAt);
}

/** Apps' decoders refuse a null, and some take the first link without looking, so every field has a value. */
function itemOf(arrived: ArrivedEntry): Omit<Item, 'summary'> {
  const { id, arrivedAt, origin } = arrived;
  const entry = JSON.parse(entryJson(arrived, false).toString()) as z.infer<typeof entrySchema>;
  const published = Math.floor(Date.parse(entry.publishedAt ?? entry.discoveredAt) / 1000);
  const href = entry.url ?? '';
  return {
    id: longItemId(id),
    title: entry.title ?? '',
    author: entry.author ?? '',
    published,
    updated: published,
    crawlTimeMsec: String(Math.floor(arrivedAt / 1000)),
    timestampUsec: String(arrivedAt),
    canonical: [{ href }],
    alternate: [{ href, type: 'text/html' }],
    enclosure: entry.enclosures.map(({ url, type, length }) => ({
      href: url,
      type: type ?? 'application/octet-stream',
      length: length ?? undefined,
    })),
    categories: [
      READING_LIST,
      ...(origin.category === null ? [] : [labelId(origin.category)]),
      ...(entry.is_read ? [stateId('read')] : []),
      ...(entry.is_starred ? [stateId('starred')] : []),
    ],
    origin: { streamId: feedId(entry.source), title: origin.name, htmlUrl: origin.siteUrl ?? origin.url },
  };
}
