import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { intersect, size } from '../../../platform/primitives/ranges.js';
import { labelOf, labelSetsIn } from '../reader/marks.js';
import { SubscribedFeeds } from '../subscriptions/subscribed-feeds.js';
import type { Label } from './label.contract.js';

/** A user's labels, by name. A label exists for as long as an entry has it. */
export class ListLabels extends Query<Label[]> {
  constructor(readonly user: string) {
    super();
  }
}

@QueryHandler(ListLabels)
export class ListLabelsHandler implements IQueryHandler<ListLabels> {
  constructor(private readonly subscribedFeeds: SubscribedFeeds) {}

  async execute({ user }: ListLabels): Promise<Label[]> {
    const labels = new Map<string, Label>();
    for (const { subscription, timeline } of await this.subscribedFeeds.all(user)) {
      for (const set of labelSetsIn(subscription.sets)) {
        const label = labels.get(set) ?? { name: labelOf(set), entries: 0, unread: 0 };
        const entries = intersect(subscription.sets[set] ?? [], timeline.entries);
        label.entries += size(entries);
        label.unread += size(intersect(entries, subscription.sets.unread));
        labels.set(set, label);
      }
    }
    return [...labels.values()].sort((a, b) => (labelKey(a) < labelKey(b) ? -1 : 1));
  }
}

/** Orders labels without regard to case. It is unique, and short enough for a cursor. */
export function labelKey({ name }: Label): string {
  return `${name.slice(0, 40).toLowerCase()}\0${name}`;
}
