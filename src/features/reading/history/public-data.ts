// What a history shows a user of each event. Fields are picked by name, so that one added to an event stays private.
import { isDeepStrictEqual } from 'node:util';
import { entryId } from '../../feeds/feed/feed.contract.js';
import type { EntryDiscovered, EntryRevised, FeedEvent } from '../../feeds/feed/feed.events.js';
import { type Ranges, size } from '../../../platform/primitives/ranges.js';
import type { CategoryEvent, MarkEvent, SourceOptions, SubscriptionEvent } from '../reader/reader.events.js';
import type { EntriesPruned } from '../../feeds/feed/pruning.events.js';

export type Version = EntryDiscovered | EntryRevised;

const ENTRY_FIELDS = ['title', 'url', 'author', 'publishedAt', 'enclosures', 'content'] as const;

/** With `feed`, a mark is cut down to that feed's entries. */
export function publicReaderData(event: CategoryEvent | SubscriptionEvent, feed?: number): object {
  const { type, data } = event;
  switch (type) {
    case 'SourceAdded':
      return { source: data.source, url: data.url, ...shownOptions(data) };
    case 'SourceChanged':
      return { source: data.source, ...shownOptions(data) };
    case 'SourceStarted':
      return { source: data.source, ...(data.resumes && { ...shownOptions(data), paused: false }) };
    case 'SourceRemoved':
      return { source: data.source };
    case 'CategoryCreated':
    case 'CategoryRenamed':
      return { category: data.category, name: data.name };
    case 'CategoryDeleted':
      return { category: data.category };
  }
  const feeds = feed === undefined ? Object.keys(data.entries).map(Number) : [feed];
  return {
    count: feeds.reduce((sum, each) => sum + size(data.entries[each] ?? []), 0),
    entries: feeds.flatMap((each) => idRanges(each, data.entries[each] ?? [])),
    ...publicMarkData(event),
  };
}

/** All that a mark shows besides its entries. `rule` or `import` is the id of what made the mark for the user. */
export function publicMarkData({ data }: MarkEvent): object {
  return {
    ...('label' in data && { label: data.label }),
    ...('renamedFrom' in data && { renamedFrom: data.renamedFrom }),
    ...('renamedTo' in data && { renamedTo: data.renamedTo }),
    ...data.by,
    undo: data.undoes !== undefined,
  };
}

function shownOptions({ name, category, processing, pollMinutes, userAgent, stopped }: SourceOptions): object {
  const controls = { pollMinutes, userAgent, ...(stopped && { [stopped.why]: true }) };
  return { name, category, ...(processing && { fullText: true, stages: processing }), ...controls };
}

/** Undefined for a feed's registration and the processing of its entries, which may have been another user's doing. */
export function publicFeedData({ type, data }: Exclude<FeedEvent, Version | EntriesPruned>): object | undefined {
  switch (type) {
    case 'FeedRegistered':
    case 'FeedClockCorrected':
    case 'EntryProcessed':
    case 'EntryDescribed':
    case 'FeedDescribed':
    case 'BaselineRecorded':
    case 'PruneProposed':
    case 'PruneVetoed':
    case 'FeedCompacted':
      return undefined;
    case 'FeedFetched':
      return { title: data.title, siteUrl: data.siteUrl, discovered: data.discovered, revised: data.revised };
    case 'FeedFailed':
    case 'FeedGone':
      return { reason: data.reason };
    case 'FeedMoved':
      return { url: data.url };
    case 'FeedCredentialsChanged':
    case 'FeedRecovered':
      return {};
  }
}

/** `previous` has the old value of each field that changed. */
export function publicVersionData({ data }: Version, before?: Version): object {
  const fields = ENTRY_FIELDS.map((field) => [field, data[field]] as const);
  const shown = { entry: String(entryId(data.feed, data.seq)), ...Object.fromEntries(fields) };
  if (!before) return shown;
  const changed = ENTRY_FIELDS.filter((field) => !isDeepStrictEqual(before.data[field], data[field]));
  return { ...shown, previous: Object.fromEntries(changed.map((field) => [field, before.data[field]])) };
}

export function publicPruneData({ feed, entries, discoveredBefore }: EntriesPruned['data']): object {
  return { count: size(entries), entries: idRanges(feed, entries), discoveredBefore };
}

function idRanges(feed: number, seqs: Ranges): string[][] {
  return seqs.map((range) => range.map((seq) => String(entryId(feed, seq))));
}
