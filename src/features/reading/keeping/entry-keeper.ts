import { Injectable } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import type { Caller } from '../../../platform/http/access.js';
import { intersect } from '../../../platform/primitives/ranges.js';
import { isRecent } from '../../../platform/primitives/recent.js';
import { ProtectEntries } from '../../feeds/pruning/prune.commands.js';
import { GetPrunes } from '../../feeds/pruning/pruning.queries.js';
import { noSuchEntry, setFlags } from '../reader/flag.decisions.js';
import { type Flags, KEEPING_FLAGS } from '../reader/flags.js';
import type { EntrySet } from '../reader/reader.events.js';
import { Readers } from '../reader/readers.js';

const JUST_PRUNED_MS = 10 * 60_000;

/** Settles the race between a prune and a flag that keeps entries. Other flags need nothing of it. */
@Injectable()
export class EntryKeeper {
  constructor(
    private readonly readers: Readers,
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
  ) {}

  /**
   * Must follow the setting of flags, also if that changed nothing: an earlier request may have died before this step.
   * If a prune came first, it clears the flags of those entries again and throws `NotFound`.
   */
  async confirm(caller: Caller, entries: EntrySet, flags: Partial<Flags>): Promise<void> {
    if (!keepsEntries(flags)) return;
    const lost: EntrySet = {};
    for (const [feed, seqs] of Object.entries(entries)) {
      const pruned = await this.commands.execute(new ProtectEntries(caller, Number(feed), seqs));
      if (pruned.length > 0) lost[Number(feed)] = pruned;
    }
    if (Object.keys(lost).length === 0) return;
    const cleared = Object.fromEntries(KEEPING_FLAGS.map((flag) => [flag, false]));
    await this.readers.decide(caller, (reader, user) => setFlags(reader, user, lost, cleared));
    throw noSuchEntry();
  }

  /**
   * For a request that ignores unknown ids: throws `NotFound` if a prune has only just taken one. Later the ids are
   * ignored too, or an app that repeats its queued changes until they succeed would never sync again.
   */
  async refuseJustPruned(entries: EntrySet, flags: Partial<Flags>): Promise<void> {
    if (!keepsEntries(flags)) return;
    for (const feed of await this.queries.execute(new GetPrunes(Object.keys(entries).map(Number)))) {
      const recent = feed?.prunes.filter(({ at }) => isRecent(Date.parse(at), JUST_PRUNED_MS));
      if (feed && recent?.some((prune) => intersect(prune.entries, entries[feed._id] ?? []).length > 0))
        throw noSuchEntry();
    }
  }
}

function keepsEntries(flags: Partial<Flags>): boolean {
  return KEEPING_FLAGS.some((flag) => flags[flag]);
}
