// The decision about full text and stages, which belong to a feed and not to whoever asked first.
import { isDeepStrictEqual } from 'node:util';
import { type EntryBody, type EntryFields, type EntryProcessing, toContentJson } from '../feed/entry-body.js';
import { splitEntryId } from '../feed/feed.contract.js';
import type { FeedEvent } from '../feed/feed.events.js';
import type { Feed } from '../feed/feed.js';
import { fillPage, SAVED_PAGES } from './saved-pages.js';
import { includes } from '../../../platform/primitives/ranges.js';

/** The limit on the full text, and on the translation, as JSON. With the largest entry they fit in one MongoDB document. */
const MAX_TEXT_BYTES = 2_000_000;

export interface Progress {
  processing: EntryProcessing;
  /** What the page says of itself, once it is scraped. */
  page?: Pick<EntryFields, 'title' | 'author' | 'publishedAt'>;
}

/** Records the results that `entry` does not have yet. */
export function recordProgress(
  { url: address, pruned }: Feed,
  entry: EntryBody,
  { processing, page }: Progress,
): FeedEvent[] {
  const { feed, seq } = splitEntryId(entry._id);
  if (includes(pruned, seq)) return [];
  const events: FeedEvent[] = [];
  const after = withoutOversizeTexts(processing);
  if (address === SAVED_PAGES && page && after.fullText !== null) {
    const { url, title, contentJson, enclosures } = entry;
    const filled = { ...page, title: title ?? page.title, url, content: after.fullText, enclosures };
    const isFilled =
      contentJson.equals(toContentJson(filled.content)) && title === filled.title && entry.author === filled.author;
    if (!isFilled) events.push(fillPage(feed, seq, filled));
    after.fullText = null;
  }
  const before = entry.processing;
  const changes = Object.entries(after).filter(
    ([name, value]) => !isDeepStrictEqual(value, before?.[name as keyof EntryProcessing] ?? null),
  );
  if (changes.length > 0)
    events.push({ type: 'EntryProcessed', data: { feed, seq, changes: Object.fromEntries(changes) } });
  return events;
}

function withoutOversizeTexts(processing: EntryProcessing): EntryProcessing {
  const kept = { ...processing };
  for (const [name, stage] of [
    ['translation', 'translation'],
    ['fullText', 'scrape'],
  ] as const) {
    if (Buffer.byteLength(JSON.stringify(kept[name])) <= MAX_TEXT_BYTES) continue;
    const message = `The text is over ${MAX_TEXT_BYTES / 1e6} MB, which is more than an entry can hold.`;
    Object.assign(kept, { [name]: null, status: 'failed', error: { stage, code: 'too_large', message } });
  }
  return kept;
}
