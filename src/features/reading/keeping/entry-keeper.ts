import { Injectable } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import type { Cause } from '../../../platform/event-log/event.js';
import type { Caller } from '../../../platform/http/access.js';
import { intersect } from '../../../platform/primitives/ranges.js';
import { isRecent } from '../../../platform/primitives/recent.js';
import { ProtectEntries } from '../../feeds/pruning/prune.commands.js';
import { GetPrunes } from '../../feeds/pruning/pruning.queries.js';
import { noSuchEntry } from '../reader/flag.decisions.js';
import { feedRanges, type Marking, releaseEntries } from '../reader/mark.decisions.js';
import { keepsEntry, markValuesOf } from '../reader/marks.js';
import { type EntrySet, unionOfEntries } from '../reader/reader.events.js';
import { Readers } from '../reader/readers.js';

const JUST_PRUNED_MS = 10 * 60_000;

/** Settles the race between a prune and a mark that keeps entries. Other marks need nothing of it. */
@Injectable()
export class EntryKeeper {
  constructor(
    private readonly readers: Readers,
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
  ) {}

  /** As `protect`, and throws `NotFound` if a prune came first. */
  async confirm(caller: Caller, marking: Marking): Promise<void> {
    if (!(await this.protect(caller, caller.actor, [marking]))) throw noSuchEntry();
  }

  /** Must follow the setting of marks, also if that changed nothing: an earlier request may have died before this step. */
  protect(cause: Cause, user: string, markings: readonly Marking[]): Promise<boolean> {
    return this.protectEntries(
      cause,
      user,
      unionOfEntries(markings.filter(keepsEntries).map(({ entries }) => entries)),
    );
  }

  /** If a prune came first for some of the entries, it takes their marks off again and gives false. */
  async protectEntries(cause: Cause, user: string, entries: EntrySet): Promise<boolean> {
    const lost: EntrySet = {};
    for (const [feed, seqs] of feedRanges(entries)) {
      const pruned = seqs.length > 0 ? await this.commands.execute(new ProtectEntries(cause, feed, seqs)) : [];
      if (pruned.length > 0) lost[feed] = pruned;
    }
    if (Object.keys(lost).length === 0) return true;
    await this.readers.decideFor(user, cause, (reader) => releaseEntries(reader, user, lost));
    return false;
  }

  /**
   * For a request that ignores unknown ids: throws `NotFound` if a prune has only just taken one. Later the ids are
   * ignored too, or an app that repeats its queued changes until they succeed would never sync again.
   */
  async refuseJustPruned(user: string, marking: Marking): Promise<void> {
    if (!keepsEntries(marking)) return;
    const { entries } = marking;
    const named = Object.keys(entries).map(Number);
    const feeds = await this.readers.read(user, ({ subscriptions }) => named.filter((feed) => subscriptions.has(feed)));
    for (const feed of await this.queries.execute(new GetPrunes(feeds))) {
      const recent = feed?.prunes.filter(({ at }) => isRecent(Date.parse(at), JUST_PRUNED_MS));
      if (feed && recent?.some((prune) => intersect(prune.entries, entries[feed._id] ?? []).length > 0))
        throw noSuchEntry();
    }
  }
}

function keepsEntries({ changes }: Marking): boolean {
  return markValuesOf(changes).some(({ mark, value }) => value && keepsEntry(mark));
}
