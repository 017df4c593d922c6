import type { Event, EventKinds } from '../../../platform/event-log/event.js';
import { type Ranges, rangesOf, size, union } from '../../../platform/primitives/ranges.js';
import { splitEntryId } from '../../feeds/feed/feed.contract.js';
import { FLAG_EVENT_TYPES, type FlagEventType, FLAGS, KEEPING_FLAGS } from './flags.js';

/** Sequences by feed number. */
export type EntrySet = Record<number, Ranges>;

export type CategoryEvent =
  | Event<'CategoryCreated', { user: string; category: number; name: string }>
  | Event<'CategoryRenamed', { user: string; category: number; name: string }>
  | Event<'CategoryDeleted', { user: string; category: number }>;

export const CATEGORY_TYPES = ['CategoryCreated', 'CategoryRenamed', 'CategoryDeleted'] as const;

/** What a user may change about a source. A null `name` follows the feed's title. */
export interface SourceOptions {
  name: string | null;
  category: number | null;
  /** The stages to run on each new entry's full text. Missing or null for no full text. */
  processing?: string[] | null;
  pollMinutes?: number | null;
  /** A copy of the one in the feed's credentials, which no answer reads. */
  userAgent?: string | null;
  /** The user gets no entry after `head`, because the source is paused or has moved on to another feed. */
  stopped?: { why: 'paused' | 'moved'; head: number } | null;
}

interface OfSource {
  user: string;
  source: string;
  feed: number;
}

/** A start that `resumes` a stopped subscription adds to its entries, and keeps all their flags. */
type Start = OfSource &
  SourceOptions & { url: string; hidden: Ranges; fetchRevision: number; pending?: true; resumes?: true };

/** A `pending` source has every entry hidden, until a fetch succeeds for it and a `SourceStarted` follows. */
export type SourceAdded = Event<'SourceAdded', Start>;
export type SourceStart = SourceAdded | Event<'SourceStarted', Start>;
export type SourceRemoved = Event<'SourceRemoved', OfSource>;
export type SourceEvent = SourceStart | Event<'SourceChanged', OfSource & SourceOptions> | SourceRemoved;

/** What marked entries on the user's behalf, by its id. A rule's name is kept, so that a history outlives the rule. */
export type MarkOrigin = { rule: string; ruleName?: string } | { import: string };

export interface MarkData {
  user: string;
  /** Exactly those whose mark changed, which is all that an undo needs. */
  entries: EntrySet;
  /** The event belongs to the same operation as the one before it. */
  continues?: true;
  /** The revision at which the undone operation began. */
  undoes?: number;
  by?: MarkOrigin;
  /** The entries are pages that the user saved or, by an import, entries that they brought. They have them from now on. */
  saved?: true;
}

export type FlagEvent = { [Type in FlagEventType]: Event<Type, MarkData> }[FlagEventType];

/** A rename is one of each: the entries get the new name, and then lose the old one. */
export type EntriesLabelled = Event<'EntriesLabelled', MarkData & { label: string; renamedFrom?: string }>;
export type EntriesUnlabelled = Event<'EntriesUnlabelled', MarkData & { label: string; renamedTo?: string }>;

export type MarkEvent = FlagEvent | EntriesLabelled | EntriesUnlabelled;

export const MARK_TYPES = [...FLAG_EVENT_TYPES, 'EntriesLabelled', 'EntriesUnlabelled'] as const;

/** After one of these, an entry that has no source may be gone. */
export const RELEASING_TYPES = [...KEEPING_FLAGS.map((flag) => FLAGS[flag].off), 'EntriesUnlabelled'] as const;

/** An event that changes the user's subscription to one feed or more. */
export type SubscriptionEvent = SourceEvent | MarkEvent;

export const SUBSCRIPTION_TYPES = [
  'SourceAdded',
  'SourceStarted',
  'SourceChanged',
  'SourceRemoved',
  ...MARK_TYPES,
] as const;

/** By feed number, the last sequence that the user's rules have passed. */
type Heads = Record<number, number>;

/** The entries that are due at a rule's webhook. A user's deliveries are numbered: these from `first`, by rising id. */
export interface Deliveries {
  rule: string;
  first: number;
  entries: EntrySet;
}

/** From now on, the entries after these heads are held: the user gets each only when the rules have passed it. */
export type RulesStarted = Event<'RulesStarted', { user: string; heads: Heads }>;
/** Follows the marks that the rules made. */
export type RulesRan = Event<'RulesRan', { user: string; heads: Heads; deliveries?: Deliveries[] }>;
export type RulesStopped = Event<'RulesStopped', { user: string }>;
export type RuleRunEvent = RulesStarted | RulesRan | RulesStopped;

export const RULE_RUN_TYPES = ['RulesStarted', 'RulesRan', 'RulesStopped'] as const;

/** In `reader-USER`. */
export type ReaderEvent = CategoryEvent | SubscriptionEvent | RuleRunEvent;

export const readerEvents: EventKinds<ReaderEvent> = {
  CategoryCreated: {},
  CategoryRenamed: {},
  CategoryDeleted: {},
  SourceAdded: {},
  SourceStarted: {},
  SourceChanged: {},
  SourceRemoved: {},
  RulesStarted: {},
  RulesRan: {},
  RulesStopped: {},
  ...(Object.fromEntries(MARK_TYPES.map((type) => [type, {}])) as EventKinds<MarkEvent>),
};

export function isSourceStart(event: Event): event is SourceStart {
  return event.type === 'SourceAdded' || event.type === 'SourceStarted';
}

export function isCategoryEvent(event: Event): event is CategoryEvent {
  return CATEGORY_TYPES.some((type) => type === event.type);
}

export function isRuleRunEvent(event: Event): event is RuleRunEvent {
  return RULE_RUN_TYPES.some((type) => type === event.type);
}

export function isMarkType(type: string): type is MarkEvent['type'] {
  return MARK_TYPES.some((each) => each === type);
}

export function isMarkEvent(event: Event): event is MarkEvent {
  return isMarkType(event.type);
}

export function entrySetOf(ids: number[]): EntrySet {
  const byFeed = new Map<number, number[]>();
  for (const { feed, seq } of ids.map(splitEntryId)) if (!byFeed.get(feed)?.push(seq)) byFeed.set(feed, [seq]);
  return Object.fromEntries([...byFeed].map(([feed, seqs]) => [feed, rangesOf(seqs)]));
}

export function unionOfEntries(sets: readonly EntrySet[]): EntrySet {
  const all: Record<string, Ranges> = {};
  for (const entries of sets)
    for (const [feed, ranges] of Object.entries(entries)) all[feed] = union(all[feed] ?? [], ranges);
  return all;
}

export function countOf(entries: EntrySet): number {
  return Object.values(entries).reduce((sum, ranges) => sum + size(ranges), 0);
}

export function readerStream(user: string): string {
  return `reader-${user}`;
}

/** The feeds whose subscription an event changes. */
export function feedsOf({ data }: SubscriptionEvent): number[] {
  return 'entries' in data ? Object.keys(data.entries).map(Number) : [data.feed];
}
