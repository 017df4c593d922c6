import { Command, CommandHandler, type ICommandHandler, QueryBus } from '@nestjs/cqrs';
import type { Cause } from '../../../platform/event-log/event.js';
import { LogTail } from '../../../platform/event-log/log-tail.js';
import type { Caller } from '../../../platform/http/access.js';
import { intersect, subtract, upTo } from '../../../platform/primitives/ranges.js';
import { GetEntryBodies } from '../../feeds/entries/entry.queries.js';
import { splitEntryId } from '../../feeds/feed/feed.contract.js';
import { GetFeeds } from '../../feeds/feed/feed.queries.js';
import { AsOf, headAt } from '../entries/as-of.js';
import { EntrySelector } from '../entries/entry-selector.js';
import type { UserEntry } from '../entries/entry-view.js';
import type { EntryChanges, Marked, MarkReadBody } from '../entries/entry.contract.js';
import { EntryKeeper } from '../keeping/entry-keeper.js';
import { flagEntry, noSuchEntry } from '../reader/flag.decisions.js';
import { feedRanges, markEntries, type Marking } from '../reader/mark.decisions.js';
import type { MarkChanges } from '../reader/marks.js';
import { type EntrySet, entrySetOf, type MarkOrigin } from '../reader/reader.events.js';
import { Readers } from '../reader/readers.js';
import { markedBy } from './operations.js';
import { FindOriginals } from '../duplicates/duplicate.queries.js';

export type { MarkChanges, Marking };

export class FlagEntry extends Command<UserEntry> {
  constructor(
    readonly caller: Caller,
    readonly entry: number,
    readonly changes: EntryChanges,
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

  async execute({ caller, entry, changes: { labels, ...flags }, ifMatch }: FlagEntry): Promise<UserEntry> {
    const [body] = await this.queries.execute(new GetEntryBodies([entry]));
    if (!body) throw noSuchEntry();
    const [original = null] = await this.queries.execute(new FindOriginals(caller.actor, [entry]));
    const { feed, seq } = splitEntryId(entry);
    const { result } = await this.readers.decide(caller, (reader, user) =>
      flagEntry(reader, { user, feed, seq, edits: body.edits, flags, labels, ifMatch }),
    );
    await this.keeper.confirm(caller, { entries: { [feed]: [[seq, seq]] }, changes: { ...flags, addLabels: labels } });
    return { body, original, ...result };
  }
}

/** Marks every entry that fits all that `selection` gives. An id that is not the caller's is ignored. */
export class FlagEntries extends Command<Marked> {
  constructor(
    readonly caller: Caller,
    readonly selection: MarkReadBody,
    readonly changes: MarkChanges,
  ) {
    super();
  }
}

@CommandHandler(FlagEntries)
export class FlagEntriesHandler implements ICommandHandler<FlagEntries> {
  constructor(
    private readonly readers: Readers,
    private readonly selector: EntrySelector,
    private readonly asOf: AsOf,
    private readonly keeper: EntryKeeper,
  ) {}

  async execute({ caller, selection: { ids, asOf, ...filter }, changes }: FlagEntries): Promise<Marked> {
    const position = asOf === undefined ? Infinity : this.asOf.positionOf(asOf);
    const named = ids && entrySetOf(ids);
    const entries: EntrySet = {};
    for (const { subscribed, feed, ranges } of await this.selector.select(caller.actor, filter, named)) {
      const arrived = subtract(upTo(headAt(subscribed, position)), subscribed.feed.pruned);
      entries[feed] = intersect(ranges, arrived);
    }
    const { events } = await this.readers.decide(caller, (reader, user) =>
      markEntries(reader, user, [{ entries, changes }]),
    );
    await this.keeper.confirm(caller, { entries, changes });
    await this.keeper.refuseJustPruned(caller.actor, { entries: named ?? {}, changes });
    return markedBy(events);
  }
}

/**
 * Changes the flags and labels of many entries as one operation, which `UndoOperation` takes back. The entries' histories
 * show `by`. Entries that the user does not have, that have not arrived or that are pruned are passed over, and so is
 * whatever is already as asked. Throws `Conflict`, and changes nothing, if the account would have too many labels.
 * Label names must have passed `labelName`.
 */
export class MarkEntries extends Command<Marked> {
  constructor(
    readonly cause: Cause,
    readonly user: string,
    readonly markings: readonly Marking[],
    readonly by?: MarkOrigin,
  ) {
    super();
  }
}

@CommandHandler(MarkEntries)
export class MarkEntriesHandler implements ICommandHandler<MarkEntries> {
  constructor(
    private readonly readers: Readers,
    private readonly queries: QueryBus,
    private readonly tail: LogTail,
    private readonly keeper: EntryKeeper,
  ) {}

  async execute({ cause, user, markings, by }: MarkEntries): Promise<Marked> {
    const existing = await this.existing(markings);
    const { events } = await this.readers.decideFor(user, cause, (reader) => markEntries(reader, user, existing, by));
    await this.keeper.protect(cause, user, existing);
    return markedBy(events);
  }

  private async existing(markings: readonly Marking[]): Promise<Marking[]> {
    // A saga may have read of an entry before this node's caches have.
    await this.tail.catchUp();
    const numbers = [...new Set(markings.flatMap(({ entries }) => Object.keys(entries).map(Number)))];
    const feeds = await this.queries.execute(new GetFeeds(numbers));
    const stored = new Map(feeds.map((feed) => [feed?._id, feed && subtract(upTo(feed.head), feed.pruned)]));
    return markings.map(({ entries, changes }) => ({
      entries: Object.fromEntries(
        feedRanges(entries).map(([feed, ranges]) => [feed, intersect(ranges, stored.get(feed) ?? [])]),
      ),
      changes,
    }));
  }
}
