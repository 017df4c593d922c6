import type { Event, EventKinds } from '../../../platform/event-log/event.js';
import type { Ranges } from '../../../platform/primitives/ranges.js';

/** Sequences by feed number. */
export type EntrySet = Record<number, Ranges>;

export type CategoryEvent =
  | Event<'CategoryCreated', { user: string; category: number; name: string }>
  | Event<'CategoryRenamed', { user: string; category: number; name: string }>
  | Event<'CategoryDeleted', { user: string; category: number }>;

/** What a user may change about a source. A null `name` follows the feed's title. */
export interface SourceOptions {
  name: string | null;
  category: number | null;
  /** The stages to run on each new entry's full text. Missing or null for no full text. */
  processing?: string[] | null;
}

interface OfSource {
  user: string;
  source: string;
  feed: number;
}

export type SourceAdded = Event<
  'SourceAdded',
  OfSource & SourceOptions & { url: string; hidden: Ranges; fetchRevision: number }
>;
export type SourceRemoved = Event<'SourceRemoved', OfSource>;
export type SourceEvent = SourceAdded | Event<'SourceChanged', OfSource & SourceOptions> | SourceRemoved;

export const FLAG_EVENTS = {
  is_read: ['EntriesRead', 'EntriesUnread'],
  is_starred: ['EntriesStarred', 'EntriesUnstarred'],
  is_bookmarked: ['EntriesBookmarked', 'EntriesUnbookmarked'],
} as const;

export type FlagName = keyof typeof FLAG_EVENTS;
type FlagEventType = (typeof FLAG_EVENTS)[FlagName][number];

/**
 * `entries` are exactly those whose flag changed, which is all that an undo needs. `undoes` is a stream revision.
 * With `saved` they are pages that the user saved, and has from now on.
 */
export type FlagEvent = {
  [Type in FlagEventType]: Event<Type, { user: string; entries: EntrySet; undoes?: number; saved?: true }>;
}[FlagEventType];

/** The types that `feedsOf` takes. */
export const FEEDWISE_TYPES = [
  'SourceAdded',
  'SourceChanged',
  'SourceRemoved',
  ...Object.values(FLAG_EVENTS).flat(),
] as const;

/** In `reader-USER`. */
export type ReaderEvent = CategoryEvent | SourceEvent | FlagEvent;

export const readerEvents: EventKinds<ReaderEvent> = {
  CategoryCreated: {},
  CategoryRenamed: {},
  CategoryDeleted: {},
  SourceAdded: {},
  SourceChanged: {},
  SourceRemoved: {},
  EntriesRead: {},
  EntriesUnread: {},
  EntriesStarred: {},
  EntriesUnstarred: {},
  EntriesBookmarked: {},
  EntriesUnbookmarked: {},
};

export function readerStream(user: string): string {
  return `reader-${user}`;
}

/** The feeds whose subscription an event changes. */
export function feedsOf({ data }: SourceEvent | FlagEvent): number[] {
  return 'entries' in data ? Object.keys(data.entries).map(Number) : [data.feed];
}
