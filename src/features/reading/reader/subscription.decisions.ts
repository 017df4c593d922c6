// The decisions about a reader's categories and sources.
import { isDeepStrictEqual } from 'node:util';
import { asPending, type PendingSource, type SubscriptionStart } from '../../feeds/feed/feed.contract.js';
import { Conflict, NotFound } from '../../../platform/primitives/problems.js';
import type { ReaderEvent, SourceAdded, SourceOptions } from './reader.events.js';
import type { Reader } from './reader.js';
import { subtract, union } from '../../../platform/primitives/ranges.js';
import { isCurrent, optionsOf, type Subscription } from './subscription.js';
import type { Decided } from '../../../platform/event-log/aggregates/aggregate.js';
import { keptEntries } from './marks.js';

const MAX_CATEGORIES = 2000;
export const MAX_SOURCES = 20_000;
export const MAX_FULL_TEXT_SOURCES = 1000;

export interface ProcessingOptions {
  fullText?: boolean;
  stages?: string[];
}

export function noSuchCategory(): NotFound {
  return new NotFound('category: you have none with this id');
}

export function noSuchSource(): NotFound {
  return new NotFound('source: you have none with this id');
}

export function alreadySubscribed(): Conflict {
  return new Conflict('url: you already subscribe to this feed');
}

export function sourceIn<S extends Subscription>(subscriptions: Iterable<S>, source: string): S & { source: string } {
  for (const subscription of subscriptions)
    if (subscription.source === source && isCurrent(subscription)) return subscription as S & { source: string };
  throw noSuchSource();
}

/** The source's subscriptions: to its present feed, and to any former ones. */
export function subscriptionsOf({ subscriptions }: Reader, source: string): Subscription[] {
  return [...subscriptions.values()].filter((subscription) => subscription.source === source);
}

export function subscribesTo({ subscriptions }: Reader, feed: number): boolean {
  const subscription = subscriptions.get(feed);
  return subscription !== undefined && isCurrent(subscription);
}

export function checkCategory({ categories }: Reader, category: number | null | undefined): void {
  if (typeof category === 'number' && !categories.has(category)) throw noSuchCategory();
}

/** Throws if the reader has no room for that many more. */
export function checkRoom(
  { categories, subscriptions }: Reader,
  more: { categories?: number; sources?: number },
): void {
  if (categories.size + (more.categories ?? 0) > MAX_CATEGORIES)
    throw new Conflict(`An account has at most ${MAX_CATEGORIES} categories.`);
  if (subscriptions.size + (more.sources ?? 0) > MAX_SOURCES)
    throw new Conflict(`An account has at most ${MAX_SOURCES} sources.`);
}

/** Throws unless that many more sources may ask for full text. */
export function checkFullTextRoom({ subscriptions }: Reader, more = 1): void {
  if ([...subscriptions.values()].filter(({ processing }) => processing).length + more > MAX_FULL_TEXT_SOURCES)
    throw new Conflict(`fullText: at most ${MAX_FULL_TEXT_SOURCES} sources of an account can ask for it`);
}

/** What a source asks for after a request. Stages need the full text, so asking for one asks for both. */
export function processingAfter(before: string[] | null, { fullText, stages }: ProcessingOptions): string[] | null {
  if (fullText === false) return null;
  return fullText || before || stages?.length ? [...new Set(stages ?? before ?? [])].sort() : null;
}

function checkNameIsFree({ categories }: Reader, name: string): void {
  if ([...categories.values()].includes(name)) throw new Conflict('name: you already have a category with this name');
}

/** `wanted` is random, so that one user's ids mean nothing to another. It gives way if this user has it already. */
function freeId(taken: { has(id: number): boolean }, wanted: number): number {
  return taken.has(wanted) ? freeId(taken, wanted + 1) : wanted;
}

/** The result is the category's id. */
export function createCategory(
  reader: Reader,
  { user, id, name }: { user: string; id: number; name: string },
): Decided<ReaderEvent, number> {
  checkNameIsFree(reader, name);
  checkRoom(reader, { categories: 1 });
  const category = freeId(reader.categories, id);
  return { events: [{ type: 'CategoryCreated', data: { user, category, name } }], result: category };
}

export function renameCategory(reader: Reader, data: { user: string; category: number; name: string }): ReaderEvent[] {
  checkCategory(reader, data.category);
  if (reader.categories.get(data.category) === data.name) return [];
  checkNameIsFree(reader, data.name);
  return [{ type: 'CategoryRenamed', data }];
}

export function deleteCategory(reader: Reader, { user, category }: { user: string; category: number }): ReaderEvent[] {
  checkCategory(reader, category);
  const inside = [...reader.subscriptions.values()].filter((subscription) => subscription.category === category);
  return [
    ...inside.flatMap((subscription) => changed(user, subscription, { category: null })),
    { type: 'CategoryDeleted', data: { user, category } },
  ];
}

export interface NewSource extends Omit<SourceOptions, 'stopped' | 'userAgent'> {
  source: string;
  paused?: boolean;
  start: SubscriptionStart;
}

export function addSource(reader: Reader, user: string, source: NewSource): ReaderEvent[] {
  if (subscribesTo(reader, source.start.feed)) throw alreadySubscribed();
  checkCategory(reader, source.category);
  checkRoom(reader, { sources: 1 });
  if (source.processing) checkFullTextRoom(reader);
  return [added(reader, user, source)];
}

export interface Import {
  user: string;
  /** Each folder's name, with an id for it in case it is new. */
  folders: Map<string, number>;
  sources: (Omit<NewSource, 'category'> & { folder: string | null })[];
}

/** Folders join the categories of the same name. A feed that the reader already has is left as it is. */
export function importSources(reader: Reader, { user, folders, sources }: Import): ReaderEvent[] {
  const ids = new Map([...reader.categories].map(([id, name]) => [name, id]));
  const taken = new Set(ids.values());
  const created = [...folders].filter(([name]) => !ids.has(name));
  const fresh = sources.filter(({ start }) => !subscribesTo(reader, start.feed));
  checkRoom(reader, { categories: created.length, sources: fresh.length });
  checkFullTextRoom(reader, fresh.filter(({ processing }) => processing).length);
  return [
    ...created.map(([name, wanted]): ReaderEvent => {
      const category = freeId(taken, wanted);
      taken.add(category);
      ids.set(name, category);
      return { type: 'CategoryCreated', data: { user, category, name } };
    }),
    ...fresh.map(({ folder, ...source }) =>
      added(reader, user, { ...source, category: (folder !== null && ids.get(folder)) || null }),
    ),
  ];
}

export function removeSource(reader: Reader, user: string, source: string): ReaderEvent[] {
  const subscriptions = subscriptionsOf(reader, source);
  if (subscriptions.length === 0) throw noSuchSource();
  return subscriptions.map(({ feed }) => ({ type: 'SourceRemoved', data: { user, source, feed } }));
}

type SourceMove = PendingSource & { feed: number; start: SubscriptionStart; newSource: string };

/** Starts a pending source. If `start` is in another feed, `newSource` takes the source's place there. */
export function startSource(reader: Reader, move: SourceMove): ReaderEvent[] {
  const subscription = reader.subscriptions.get(move.feed);
  return subscription?.pendingUrl && !subscription.stopped ? moveSource(reader, move) : [];
}

/**
 * Begins a source again at `start`, with the options that it has. One that has entries in former feeds keeps its id, and is
 * pending in another feed until a fetch shows which entries those feeds have already brought.
 */
export function moveSource(reader: Reader, { user, source, feed, start, newSource }: SourceMove): ReaderEvent[] {
  const subscription = reader.subscriptions.get(feed);
  if (subscription?.source !== source || !isCurrent(subscription)) return [];
  const options = { ...optionsOf(subscription), start, paused: Boolean(subscription.stopped) };
  if (start.feed === feed) return [{ ...added(reader, user, { ...options, source }), type: 'SourceStarted' }];
  if (subscribesTo(reader, start.feed)) return removeSource(reader, user, source);
  const next = subscriptionsOf(reader, source).length > 1 ? { source, start: asPending(start) } : { source: newSource };
  return [{ type: 'SourceRemoved', data: { user, source, feed } }, added(reader, user, { ...options, ...next })];
}

/** If the feed is a former one of some source, its entries pass to this source with their flags. */
export function added(reader: Reader, user: string, { source, start, paused, ...chosen }: NewSource): SourceAdded {
  const { feed, url, head, fetchRevision, pending, userAgent } = start;
  const before = reader.subscriptions.get(feed);
  const stopped = paused ? stopAt(before, 'paused', head) : null;
  const options = storedOptions({ ...chosen, userAgent, stopped });
  const data = {
    user,
    source,
    ...options,
    feed,
    url,
    hidden: start.hidden,
    fetchRevision,
    ...(pending && { pending }),
  };
  const resumed = before?.source &&
    before.visible.length > 0 && { hidden: union(start.hidden, before.visible), resumes: true as const };
  return { type: 'SourceAdded', data: { ...data, ...resumed } };
}

export function changed(user: string, before: Subscription, changes: Partial<SourceOptions>): ReaderEvent[] {
  const { source, feed } = before;
  const given = Object.fromEntries(Object.entries(changes).filter(([, value]) => value !== undefined));
  const options = storedOptions({ ...before, ...given });
  if (source === null || isDeepStrictEqual(options, storedOptions(before))) return [];
  return [{ type: 'SourceChanged', data: { user, source, feed, ...options } }];
}

/** An entry may have arrived since `head` was read. If the user has already marked it, the stop comes after it. */
export function stopAt(
  subscription: Subscription | undefined,
  why: 'paused' | 'moved',
  head: number,
): SourceOptions['stopped'] {
  if (!subscription) return { why, head };
  const marked = union(subtract(subscription.visible, subscription.sets.unread), keptEntries(subscription));
  return { why, head: Math.max(head, marked.at(-1)?.[1] ?? 0) };
}

/** Events leave out the controls that are not set. */
function storedOptions(options: SourceOptions): SourceOptions {
  const { name, category, processing, pollMinutes, userAgent, stopped } = optionsOf(options);
  const controls = {
    ...(pollMinutes && { pollMinutes }),
    ...(userAgent && { userAgent }),
    ...(stopped && { stopped }),
  };
  return { name, category, processing, ...controls };
}
