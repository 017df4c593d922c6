import type { Aggregate } from '../../../platform/event-log/aggregates/aggregate.js';
import type { Stamped } from '../../../platform/event-log/event.js';
import { feedsOf, type ReaderEvent } from './reader.events.js';
import { evolveSubscription, type Subscription } from './subscription.js';

/** One user's categories, sources, flags and labels. It is one stream, so an import or "mark all read" is one append. */
export interface Reader {
  categories: Map<number, string>;
  /** By feed number. */
  subscriptions: Map<number, Subscription>;
  /** The revisions of the bulk marks that were undone. */
  undone: Set<number>;
  /** Each rename of a label, so that an undo finds the label that its operation set. */
  renames: { revision: number; from: string; to: string }[];
  latest?: Pick<Stamped, 'id' | 'revision'>;
}

export const readerAggregate: Aggregate<Reader, ReaderEvent> = {
  initial: () => ({ categories: new Map(), subscriptions: new Map(), undone: new Set(), renames: [] }),
  evolve: evolveReader,
  snapshotVersion: 3,
  // An estimate, since counting the ranges would cost more than the click that asks.
  sizeOf: ({ subscriptions }) => 1000 * subscriptions.size,
};

function evolveReader(reader: Reader, event: Stamped<ReaderEvent>): Reader {
  reader.latest = { id: event.id, revision: event.revision };
  switch (event.type) {
    case 'CategoryCreated':
    case 'CategoryRenamed':
      reader.categories.set(event.data.category, event.data.name);
      return reader;
    case 'CategoryDeleted':
      reader.categories.delete(event.data.category);
      return reader;
  }
  if ('undoes' in event.data && event.data.undoes !== undefined) reader.undone.add(event.data.undoes);
  if (event.type === 'EntriesLabelled' && event.data.renamedFrom !== undefined)
    reader.renames.push({ revision: event.revision, from: event.data.renamedFrom, to: event.data.label });
  for (const feed of feedsOf(event)) {
    const subscription = evolveSubscription(reader.subscriptions.get(feed), event, feed);
    if (subscription) reader.subscriptions.set(feed, subscription);
    else reader.subscriptions.delete(feed);
  }
  return reader;
}
