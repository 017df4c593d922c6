import { Command, CommandBus, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { Caller } from '../../../platform/http/access.js';
import { between, rangesOf, union } from '../../../platform/primitives/ranges.js';
import { entryId } from '../../feeds/feed/feed.contract.js';
import { StoreImportedEntries } from '../../feeds/imported/imported.commands.js';
import type { ImportedEntry } from '../../feeds/imported/imported.contract.js';
import { markEntries, type Marking } from '../reader/mark.decisions.js';
import { EMPTY_SETS, type MarkChanges } from '../reader/marks.js';
import type { MarkEvent } from '../reader/reader.events.js';
import type { Reader } from '../reader/reader.js';
import { Readers } from '../reader/readers.js';
import { NO_SOURCE } from '../reader/subscription.js';

/** `marks` must keep the entry: a star, a bookmark or a label. */
export interface EntryToKeep {
  entry: ImportedEntry;
  marks: Omit<MarkChanges, 'is_read' | 'removeLabels'>;
}

/** Gives the caller entries of their own, unread. The result has each one's id, or null if its markup is past a limit. */
export class KeepImportedEntries extends Command<(number | null)[]> {
  constructor(
    readonly caller: Caller,
    readonly importId: string,
    readonly entries: EntryToKeep[],
  ) {
    super();
  }
}

@CommandHandler(KeepImportedEntries)
export class KeepImportedEntriesHandler implements ICommandHandler<KeepImportedEntries> {
  constructor(
    private readonly readers: Readers,
    private readonly commands: CommandBus,
  ) {}

  async execute(command: KeepImportedEntries): Promise<(number | null)[]> {
    const { caller, importId, entries } = command;
    const known = await this.readers.read(caller.actor, importedFeedOf);
    const texts = entries.map(({ entry }) => entry);
    const { feed, seqs } = await this.commands.execute(new StoreImportedEntries(caller, known, texts));
    const markings = entries.flatMap(({ marks }, index): Marking[] => {
      const seq = seqs[index];
      return seq ? [{ entries: { [feed]: between(seq, seq) }, changes: marks }] : [];
    });
    // Meanwhile another import may have begun the feed, or the user may have let go of its last entry, which has it erased.
    const { result: outdated } = await this.readers.decide(caller, (reader, user) =>
      importedFeedOf(reader) === known
        ? { events: adopt(reader, { user, importId, feed, seqs, markings }), result: false }
        : { events: [], result: true },
    );
    return outdated ? this.execute(command) : seqs.map((seq) => seq && entryId(feed, seq));
  }
}

function importedFeedOf({ subscriptions }: Reader): number | undefined {
  return [...subscriptions.values()].find(({ imported }) => imported)?.feed;
}

interface Adoption {
  user: string;
  importId: string;
  feed: number;
  seqs: (number | null)[];
  markings: Marking[];
}

/** Marks the entries as if the user had them, in events that say the user has them from now on. */
function adopt(reader: Reader, { user, importId, feed, seqs, markings }: Adoption): MarkEvent[] {
  const before = reader.subscriptions.get(feed) ?? {
    feed,
    ...NO_SOURCE,
    fetchRevision: 0,
    visible: [],
    sets: EMPTY_SETS,
  };
  const visible = union(before.visible, rangesOf(seqs.filter((seq) => seq !== null)));
  const subscriptions = new Map(reader.subscriptions).set(feed, { ...before, visible });
  const events = markEntries({ ...reader, subscriptions }, user, markings, { import: importId });
  for (const { data } of events) data.saved = true;
  return events;
}
