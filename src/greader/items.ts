import type { z } from 'zod';
import type { ArrivedEntry } from '../reading/arrival.queries.js';
import { entryJson, type entrySchema } from '../reading/reading.contract.js';
import type { Contents, Item } from './greader.contract.js';
import { feedId, labelId, longItemId, READING_LIST, stateId } from './names.js';

export function contentsOf(id: string, entries: ArrivedEntry[], continuation?: string): Contents {
  return { id, updated: Math.floor(Date.now() / 1000), items: entries.map(itemOf), continuation };
}

/** Apps' decoders refuse a null, and some take the first link without looking, so every field has a value. */
function itemOf(arrived: ArrivedEntry): Item {
  const { id, arrivedAt, origin, wantsFullText } = arrived;
  const entry = JSON.parse(entryJson(arrived).toString()) as z.infer<typeof entrySchema>;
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
    summary: { content: (wantsFullText && entry.processing?.fullText) || (entry.content ?? '') },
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
