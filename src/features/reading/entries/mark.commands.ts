import { Command, CommandHandler, type ICommandHandler, QueryBus } from '@nestjs/cqrs';
import { EventStore } from '../../../platform/event-log/event-store.js';
import type { Stamped } from '../../../platform/event-log/event.js';
import { splitEntryId } from '../../feeds/feed/feed.contract.js';
import type { Caller } from '../../../platform/http/access.js';
import { NotFound } from '../../../platform/primitives/problems.js';
import { intersect, rangesOf, size, subtract, upTo } from '../../../platform/primitives/ranges.js';
import { AsOf, headAt } from './as-of.js';
import type { UserEntry } from './entry-view.js';
import { flagEntry, noSuchEntry, setFlags, undoMarkRead } from '../reader/flag.decisions.js';
import { type EntrySet, type ReaderEvent, readerStream } from '../reader/reader.events.js';
import { Readers } from '../reader/readers.js';
import { SubscribedFeeds } from '../subscriptions/subscribed-feeds.js';
import { GetEntryBodies } from '../../feeds/entries/entry.queries.js';
import type { FlagChanges, Marked, MarkReadBody } from './entry.contract.js';
import { EntryKeeper } from '../keeping/entry-keeper.js';

/** The operation of a bulk mark that changed nothing, and so wrote no event. */
const NO_OPERATION = 'none';

export class FlagEntry extends Command<UserEntry> {
  constructor(
    readonly caller: Caller,
    readonly entry: number,
    readonly flags: FlagChanges,
    readonly ifMatch?: string,
  ) {
    super();
  }
}

@CommandHandler(FlagEntry)
export class FlagEntryHandler implements ICommandHandler<FlagEntry> {
  constructor(
    private readonly readers: Readers,
    private readonly queries: QueryBus,
    private readonly keeper: EntryKeeper,
  ) {}

  async execute({ caller, entry, flags, ifMatch }: FlagEntry): Promise<UserEntry> {
    const [body] = await this.queries.execute(new GetEntryBodies([entry]));
    if (!body) throw noSuchEntry();
    const { feed, seq } = splitEntryId(entry);
    const { result } = await this.readers.decide(caller, (reader, user) =>
      flagEntry(reader, { user, feed, seq, edits: body.edits, flags, ifMatch }),
    );
    await this.keeper.confirm(caller, { [feed]: [[seq, seq]] }, flags);
    return { body, ...result };
  }
}

/** Sets flags on every entry that fits all that `selection` gives. An id that is not the caller's is ignored. */
export class FlagEntries extends Command<Marked> {
  constructor(
    readonly caller: Caller,
    readonly selection: MarkReadBody,
    readonly flags: FlagChanges,
  ) {
    super();
  }
}

@CommandHandler(FlagEntries)
export class FlagEntriesHandler implements ICommandHandler<FlagEntries> {
  constructor(
    private readonly readers: Readers,
    private readonly subscribedFeeds: SubscribedFeeds,
    private readonly asOf: AsOf,
    private readonly keeper: EntryKeeper,
  ) {}

  async execute({ caller, selection: { source, category, ids, asOf }, flags }: FlagEntries): Promise<Marked> {
    const position = asOf === undefined ? Infinity : this.asOf.positionOf(asOf);
    const listed = ids && seqsByFeed(ids);
    const [entries, named]: [EntrySet, EntrySet] = [{}, {}];
    for (const subscribed of await this.subscribedFeeds.of(caller.actor, {
      source,
      category,
      withUnsubscribed: ids !== undefined,
    })) {
      const arrived = subtract(upTo(headAt(subscribed, position)), subscribed.feed.pruned);
      const seqs = listed?.get(subscribed.feed._id);
      if (seqs) named[subscribed.feed._id] = rangesOf(seqs);
      if (!listed || seqs) entries[subscribed.feed._id] = seqs ? intersect(rangesOf(seqs), arrived) : arrived;
    }
    const { events } = await this.readers.decide(caller, (reader, user) => setFlags(reader, user, entries, flags));
    await this.keeper.confirm(caller, entries, flags);
    await this.keeper.refuseJustPruned(named, flags);
    const [event] = events;
    return { marked: countIn(event), operation: event ? operationOf(event) : NO_OPERATION };
  }
}

/** Gives how many entries became unread. */
export class UndoMarkRead extends Command<number> {
  constructor(
    readonly caller: Caller,
    readonly operation: string,
  ) {
    super();
  }
}

@CommandHandler(UndoMarkRead)
export class UndoMarkReadHandler implements ICommandHandler<UndoMarkRead> {
  constructor(
    private readonly readers: Readers,
    private readonly store: EventStore,
  ) {}

  async execute({ caller, operation }: UndoMarkRead): Promise<number> {
    if (operation === NO_OPERATION) return 0;
    const revision = Number(/^(\d{1,15})-/.exec(operation)?.[1] ?? 0);
    const [marked] = (await this.store.readPage<ReaderEvent>(readerStream(caller.actor), revision - 1, 1)).events;
    if (marked?.type !== 'EntriesRead' || operationOf(marked) !== operation)
      throw new NotFound('operation: you have none with this id');
    const { events } = await this.readers.decide(caller, (reader, user) =>
      undoMarkRead(reader, user, marked.data.entries, revision),
    );
    return countIn(events[0]);
  }
}

/** An operation's id: the revision of its event, and the start of that event's id as a check. */
function operationOf({ revision, id }: Stamped): string {
  return `${revision}-${id.slice(0, 8)}`;
}

function countIn(event: ReaderEvent | undefined): number {
  return event && 'entries' in event.data
    ? Object.values(event.data.entries).reduce((sum, ranges) => sum + size(ranges), 0)
    : 0;
}

function seqsByFeed(ids: number[]): Map<number, number[]> {
  const byFeed = new Map<number, number[]>();
  for (const { feed, seq } of ids.map(splitEntryId)) if (!byFeed.get(feed)?.push(seq)) byFeed.set(feed, [seq]);
  return byFeed;
}
