import type { Event, EventKinds } from '../../../platform/event-log/event.js';
import type { Ranges } from '../../../platform/primitives/ranges.js';
import { FLAG_EVENT_TYPES, type FlagEventType } from './flags.js';

export { RELEASING_TYPES } from './flags.js';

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

type Start = OfSource & SourceOptions & { url: string; hidden: Ranges; fetchRevision: number; pending?: true };

/** A `pending` source has every entry hidden, until a fetch succeeds for it and a `SourceStarted` follows. */
export type SourceAdded = Event<'SourceAdded', Start>;
export type SourceStart = SourceAdded | Event<'SourceStarted', Start>;
export type SourceRemoved = Event<'SourceRemoved', OfSource>;
export type SourceEvent = SourceStart | Event<'SourceChanged', OfSource & SourceOptions> | SourceRemoved;

/**
 * `entries` are exactly those whose flag changed, which is all that an undo needs. `undoes` is a stream revision.
 * With `saved` they are pages that the user saved, and has from now on.
 */
export type FlagEvent = {
  [Type in FlagEventType]: Event<Type, { user: string; entries: EntrySet; undoes?: number; saved?: true }>;
}[FlagEventType];

/** An event that changes the user's subscription to one feed or more. */
export type SubscriptionEvent = SourceEvent | FlagEvent;

export const SUBSCRIPTION_TYPES = [
  'SourceAdded',
  'SourceStarted',
  'SourceChanged',
  'SourceRemoved',
  ...FLAG_EVENT_TYPES,
] as const;

/** In `reader-USER`. */
export type ReaderEvent = CategoryEvent | SubscriptionEvent;

export const readerEvents: EventKinds<ReaderEvent> = {
  CategoryCreated: {},
  CategoryRenamed: {},
  CategoryDeleted: {},
  SourceAdded: {},
  SourceStarted: {},
  SourceChanged: {},
  SourceRemoved: {},
  ...(Object.fromEntries(FLAG_EVENT_TYPES.map((type) => [type, {}])) as EventKinds<FlagEvent>),
};

export function isSourceStart(event: Event): event is SourceStart {
  return event.type === 'SourceAdded' || event.type === 'SourceStarted';
}

export function readerStream(user: string): string {
  return `reader-${user}`;
}

/** The feeds whose subscription an event changes. */
export function feedsOf({ data }: SubscriptionEvent): number[] {
  return 'entries' in data ? Object.keys(data.entries).map(Number) : [data.feed];
}
