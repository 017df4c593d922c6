import { type IQueryHandler, Query, QueryBus, QueryHandler } from '@nestjs/cqrs';
import { EventStore } from '../../../platform/event-log/event-store.js';
import type { Stamped } from '../../../platform/event-log/event.js';
import type { HistoryItem } from '../../../platform/history/history.js';
import { includes } from '../../../platform/primitives/ranges.js';
import { GetEntryBodies } from '../../feeds/entries/entry.queries.js';
import { splitEntryId } from '../../feeds/feed/feed.contract.js';
import { GetFeeds } from '../../feeds/feed/feed.queries.js';
import { entryEventAt, GetPrunes } from '../../feeds/pruning/pruning.queries.js';
import type { SourceEvent } from '../reader/reader.events.js';
import { SubscriptionsModel } from '../subscriptions/subscription.projection.js';
import { publicMarkData, publicReaderData, type Version } from './public-data.js';
import { ReaderHistory } from './reader-history.js';
import { type Explanation, MAX_EXPLAINING_EVENTS } from './visibility.contract.js';
import { visibilityOf } from './visibility.js';
import { passedHead } from '../reader/rule-heads.js';
import { HeldEntries } from '../subscriptions/held-entries.js';

/** For the operator: why a user does or does not see an entry. It may tell what the user is not allowed to know. */
export class ExplainVisibility extends Query<Explanation> {
  constructor(
    readonly user: string,
    readonly entry: number,
  ) {
    super();
  }
}

@QueryHandler(ExplainVisibility)
export class ExplainVisibilityHandler implements IQueryHandler<ExplainVisibility> {
  constructor(
    private readonly queries: QueryBus,
    private readonly subscriptions: SubscriptionsModel,
    private readonly reader: ReaderHistory,
    private readonly store: EventStore,
    private readonly heldEntries: HeldEntries,
  ) {}

  async execute({ user, entry }: ExplainVisibility): Promise<Explanation> {
    const { feed: number, seq } = splitEntryId(entry);
    const [feed] = await this.queries.execute(new GetFeeds([number]));
    const heads = await this.heldEntries.headsOf(user);
    const subscription = await this.subscriptions.one(user, number);
    const sourceEvents: Stamped<SourceEvent>[] = [];
    const marks: HistoryItem[] = [];
    for await (const event of this.reader.sourceEvents(user, number)) sourceEvents.push(event);
    for await (const event of this.reader.marksOn(user, number, seq, 0))
      marks.push(itemOf(event, publicMarkData(event)));
    const periods = subscription?.source ? await this.reader.periods(user, subscription.source) : [];
    const movedHere = periods.slice(1).some(({ added }) => added.data.feed === number);

    const sources = sourceEvents.map((event) => itemOf(event, publicReaderData(event)));
    const history = [...(await this.entryHistory(entry)), ...sources, ...marks];
    const isHeld = subscription !== undefined && seq > passedHead(heads, subscription);
    return {
      ...visibilityOf({ user, seq, feed, subscription, sourceEvents, movedHere, isHeld, wasMarked: marks.length > 0 }),
      history: history.sort((a, b) => Date.parse(a.at) - Date.parse(b.at)).slice(-MAX_EXPLAINING_EVENTS),
    };
  }

  private async entryHistory(entry: number): Promise<HistoryItem[]> {
    const place = splitEntryId(entry);
    const items: HistoryItem[] = [];
    const [body] = await this.queries.execute(new GetEntryBodies([entry]));
    for (const revision of body?.versions.slice(-MAX_EXPLAINING_EVENTS) ?? []) {
      const event = await entryEventAt<Version>(this.store, place, revision);
      const { title, url, publishedAt } = event.data;
      items.push(itemOf(event, { title, url, publishedAt }));
    }
    const [retention] = await this.queries.execute(new GetPrunes([place.feed]));
    const prune = retention?.prunes.find(({ entries }) => includes(entries, place.seq));
    if (prune) items.push(itemOf({ ...prune, type: 'EntriesPruned' }, { discoveredBefore: prune.discoveredBefore }));
    return items;
  }
}

function itemOf({ type, at, correlationId, causationId }: Omit<HistoryItem, 'data'>, data: object): HistoryItem {
  return { type, at, data: { ...data }, correlationId, causationId };
}
