import type { Aggregate } from '../../../platform/event-log/aggregates/aggregate.js';
import type { Stamped } from '../../../platform/event-log/event.js';
import { countOf, feedsOf, isRuleRunEvent, type ReaderEvent } from './reader.events.js';
import { bytesOf, evolveSubscription, type Subscription } from './subscription.js';
import { evolveRuleHeads, type RuleHeads } from './rule-heads.js';

/** One user's categories, sources, flags and labels. It is one stream, so an import or "mark all read" is one append. */
export interface Reader {
  categories: Map<number, string>;
  /** By feed number. */
  subscriptions: Map<number, Subscription>;
  /** The revisions of the bulk marks that were undone. */
  undone: Set<number>;
  /** Each rename of a label, so that an undo finds the label that its operation set. */
  renames: { revision: number; from: string; to: string }[];
  ruleHeads: RuleHeads;
  /** How many webhook deliveries the user's rules have made due. */
  deliveries: number;
  /** Roughly the memory that the subscriptions take. */
  bytes: number;
  latest?: Pick<Stamped, 'id' | 'revision'>;
}

export const readerAggregate: Aggregate<Reader, ReaderEvent> = {
  initial: () => ({
    categories: new Map(),
    subscriptions: new Map(),
    undone: new Set(),
    renames: [],
    ruleHeads: null,
    deliveries: 0,
    bytes: 0,
  }),
  evolve: evolveReader,
  snapshotVersion: 5,
  sizeOf: ({ bytes }) => bytes,
};

function evolveReader(reader: Reader, event: Stamped<ReaderEvent>): Reader {
  reader.latest = { id: event.id, revision: event.revision };
  reader.ruleHeads = evolveRuleHeads(reader.ruleHeads, event);
  if (event.type === 'RulesRan')
    for (const { entries } of event.data.deliveries ?? []) reader.deliveries += countOf(entries);
  if (isRuleRunEvent(event)) return reader;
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
    const before = reader.subscriptions.get(feed);
    const subscription = evolveSubscription(before, event, feed);
    reader.bytes += bytesOf(subscription) - bytesOf(before);
    if (subscription) reader.subscriptions.set(feed, subscription);
    else reader.subscriptions.delete(feed);
  }
  return reader;
}
