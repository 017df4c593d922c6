import { setTimeout as sleep } from 'node:timers/promises';
import type { CommandBus, QueryBus } from '@nestjs/cqrs';
import { sha256 } from '../../../platform/primitives/ids.js';
import { entrySetOf } from '../../reading/reader/reader.events.js';
import { ListEntryKeys } from '../../reading/importing/entry-keys.queries.js';
import type { KeyedEntry } from '../../reading/importing/importing.contract.js';
import { type EntryToKeep, KeepImportedEntries } from '../../reading/importing/keep-entries.commands.js';
import { type MarkChanges, MarkEntries } from '../../reading/marking/mark.commands.js';
import { RefreshSource } from '../../reading/sources/source.commands.js';
import { ListSources } from '../../reading/sources/source.queries.js';
import type { Source } from '../../reading/subscriptions/subscription.contract.js';
import { type ArchivedEntry, counted, isKept } from '../archive/archive.js';
import { patiently } from '../archive/patiently.js';
import type { Run } from '../runs/run.js';
import { exactKey, groupBy, matchEntries } from './match-entries.js';
import { orSkip } from './steps.js';

const KEEP_AT_ONCE = { entries: 500, characters: 4_000_000 };
const PENDING_RETRY_MS = 2000;
/** Longer than the default cooldown between two fetches of a feed. */
const PENDING_WAIT_MS = 150_000;

/** Gives one import's entries their marks. It only adds marks, so it never takes away one that the user has set. */
export class EntryImporter {
  /** The id that each entry of the archive has here. */
  readonly ids = new Map<ArchivedEntry, number>();
  private readonly placed = new Set<number>();
  private readonly unoffered: ArchivedEntry[][] = [];
  /** The user's entries that have no source, by `exactKey`. */
  private withoutSource = new Map<string | null, KeyedEntry>();

  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
    private readonly run: Run,
  ) {}

  async begin(): Promise<void> {
    const { entries } = await this.keysOf(null);
    this.withoutSource = new Map(entries.map((entry) => [exactKey(entry), entry]));
    this.withoutSource.delete(null);
  }

  /** Fetches a source, and marks those of `theirs` that it has. `isNew` says that this import added it. */
  async markSource(
    source: Source,
    theirs: ArchivedEntry[],
    { readBefore = -Infinity, isNew = false }: { readBefore?: number; isNew?: boolean },
  ): Promise<void> {
    const { ours, failure } = await this.fetch(source);
    const matches = matchEntries(theirs, ours);
    const marks: [id: number, MarkChanges][] = [];
    for (const [entry, { id }] of matches) {
      // An earlier import kept a copy while the feed was failing, and a second star would show the entry twice.
      const copy = isKept(entry) ? this.withoutSource.get(exactKey(entry)) : undefined;
      if (copy?.isImported) marks.push([id, readMarkOf(entry)]);
      const kept = copy?.isImported ? copy.id : id;
      marks.push([kept, { ...keepingMarksOf(entry), ...readMarkOf(entry) }]);
      this.place(entry, kept);
    }
    const unmatched = theirs.filter((entry) => !matches.has(entry));
    // Where the user has begun to read, what is unread is their own choice. In a new source only a rule has read any.
    if (isNew || !ours.some(({ isRead }) => isRead)) {
      const matched = new Set(matches.values());
      const unreadDates = new Set(unmatched.flatMap(({ read, date }) => (read ? [] : date)));
      for (const entry of ours)
        if (!matched.has(entry) && entry.date !== null && entry.date < readBefore && !unreadDates.has(entry.date))
          marks.push([entry.id, { is_read: true }]);
    }
    await this.mark(marks);
    if (failure) {
      const reason = `The feed cannot be fetched now, so its read marks are left out. Import again once it works. ${failure}`;
      this.run.skip({ url: source.url, reason });
    }
    this.setAside(source.url, unmatched, 'that the feed does not offer');
  }

  /** Has `keepRest` keep those that are starred, bookmarked or labelled, and reports the others. */
  setAside(url: string, entries: ArchivedEntry[], why: string): void {
    this.unoffered.push(entries.filter(isKept));
    const lost = entries.filter((entry) => !isKept(entry));
    const unread = lost.filter(({ read }) => !read).length;
    const reason = `${counted(lost.length, 'entry', 'entries')} (${unread} unread) ${why}, with no star or label.`;
    if (lost.length > 0) this.run.skip({ url, reason });
  }

  async keepRest(): Promise<void> {
    const entries = this.unoffered.flat().sort((a, b) => (a.date ?? 0) - (b.date ?? 0));
    const lookalikes = lookalikesAmong(entries);
    let done = 0;
    for (const batch of batchesOf(entries)) {
      this.run.show('keeping', done, entries.length);
      const known = batch.map((entry) => !lookalikes.has(entry) && this.withoutSource.get(exactKey(entry))?.id);
      const unknown = batch.filter((_, index) => !known[index]);
      const stored = await this.store(unknown.map((entry) => toKeep(entry, lookalikes.has(entry))));
      const marks: [id: number, MarkChanges][] = [];
      for (const [index, entry] of batch.entries()) {
        const id = known[index] || stored.shift();
        if (id) {
          marks.push([id, { ...keepingMarksOf(entry), ...readMarkOf(entry) }]);
          if (this.place(entry, id)) this.run.figures.kept++;
        } else
          this.run.skip({ url: entry.url ?? '', reason: "The entry's markup is past the limits for a feed's items." });
      }
      await this.mark(marks);
      done += batch.length;
    }
  }

  /** False if another entry of the archive was a copy of this one. */
  private place(entry: ArchivedEntry, id: number): boolean {
    const isFirst = !this.placed.has(id);
    this.ids.set(entry, id);
    this.run.figures.entries = this.placed.add(id).size;
    return isFirst;
  }

  private async fetch({ id, url, paused }: Source): Promise<{ ours: KeyedEntry[]; failure?: string }> {
    const { caller, signal } = this.run;
    if (paused) return { ours: (await this.keysOf(id)).entries };
    for (const deadline = performance.now() + PENDING_WAIT_MS; ; await sleep(PENDING_RETRY_MS, undefined, { signal })) {
      const polled = await orSkip(this.run, { url, what: 'The fetch of the feed' }, () =>
        this.commands.execute(new RefreshSource(caller, id)),
      );
      const { entries: ours, pending } = await this.keysOf(id);
      if (polled?.outcome === 'failed') {
        const { items } = await this.queries.execute(new ListSources(caller.actor, { source: id }, { limit: 1 }));
        return { ours, failure: items[0]?.error ?? 'Its source has the cause.' };
      }
      // A feed that was just fetched for others is fetched for this user only after the cooldown.
      if (!pending || !polled) return { ours };
      if (performance.now() > deadline) return { ours, failure: 'It was fetched for others too recently.' };
    }
  }

  private keysOf(source: string | null): Promise<{ entries: KeyedEntry[]; pending: boolean }> {
    return patiently(() => this.queries.execute(new ListEntryKeys(this.run.caller.actor, { source })), this.run.signal);
  }

  private async store(entries: EntryToKeep[]): Promise<(number | null)[]> {
    const { caller, id, signal } = this.run;
    if (entries.length === 0) return [];
    return patiently(() => this.commands.execute(new KeepImportedEntries(caller, id, entries)), signal);
  }

  private async mark(marks: [id: number, MarkChanges][]): Promise<void> {
    const { caller, id, signal } = this.run;
    const markings = [...groupBy(marks, ([, changes]) => JSON.stringify(changes)).values()].map((alike) => ({
      entries: entrySetOf(alike.map(([entry]) => entry)),
      changes: alike[0]?.[1] ?? {},
    }));
    if (markings.length === 0) return;
    await patiently(
      () => this.commands.execute(new MarkEntries(caller, caller.actor, markings, { import: id })),
      signal,
    );
  }
}

function keepingMarksOf({ starred, bookmarked, labels }: ArchivedEntry): EntryToKeep['marks'] {
  return { ...(starred && { is_starred: true }), ...(bookmarked && { is_bookmarked: true }), addLabels: labels };
}

function readMarkOf({ read }: ArchivedEntry): MarkChanges {
  return read ? { is_read: true } : {};
}

/** The entries that lack a link or a date, and that only their text tells from another of `entries`. */
function lookalikesAmong(entries: ArchivedEntry[]): Set<ArchivedEntry> {
  const groups = groupBy(
    entries.filter(({ url, date }) => !url || date === null),
    exactKey,
  ).values();
  return new Set([...groups].filter((group) => group.some(({ text }) => text?.html !== group[0]?.text?.html)).flat());
}

function toKeep(entry: ArchivedEntry, isLookalike: boolean): EntryToKeep {
  const { feed, guid, url, title, date, text = { author: null, html: '', enclosures: [], tags: [] } } = entry;
  // Without a date, or with nothing else, only the text tells two entries apart.
  const key =
    (date !== null && !isLookalike && exactKey(entry)) || JSON.stringify([url, title, date, sha256(text.html)]);
  return { entry: { key, feed, guid, url, title, date, ...text }, marks: keepingMarksOf(entry) };
}

function* batchesOf(entries: ArchivedEntry[]): Generator<ArchivedEntry[]> {
  let [batch, characters]: [ArchivedEntry[], number] = [[], 0];
  for (const entry of entries) {
    characters += entry.text?.html.length ?? 0;
    if (batch.push(entry) < KEEP_AT_ONCE.entries && characters < KEEP_AT_ONCE.characters) continue;
    yield batch;
    [batch, characters] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}
