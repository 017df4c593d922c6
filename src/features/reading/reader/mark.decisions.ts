// The decisions about the flags and labels of many entries.
import { Conflict, NotFound } from '../../../platform/primitives/problems.js';
import { intersect, type Ranges, size, subtract, union } from '../../../platform/primitives/ranges.js';
import { KEEPING_FLAGS } from './flags.js';
import {
  havingMark,
  isLabelSet,
  labelOf,
  labelSet,
  labelSetsIn,
  type Mark,
  type MarkChanges,
  markEvent,
  type MarkValue,
  markValueOf,
  markValuesOf,
} from './marks.js';
import type { EntrySet, MarkEvent, MarkOrigin } from './reader.events.js';
import type { Reader } from './reader.js';

export const MAX_LABELS = 1000;
/** How often an account's labels may be used, in all. It bounds the memory that one reader's state takes. */
export const MAX_LABEL_USES = 1_000_000;

/** Changes to make to some entries, which must all exist. */
export interface Marking {
  entries: EntrySet;
  changes: MarkChanges;
}

type Step = MarkValue & { entries: EntrySet };

/**
 * Marks the entries that the user has, as one operation. Only what changes is recorded. Where two markings disagree, the
 * later one wins.
 */
export function markEntries(reader: Reader, user: string, markings: readonly Marking[], by?: MarkOrigin): MarkEvent[] {
  const steps = markings.flatMap(({ entries, changes }) => markValuesOf(changes).map((each) => ({ ...each, entries })));
  return asOperation(eventsOf(reader, user, steps), by && { by });
}

/** One operation for each marking, which may only set marks. An entry's mark is recorded for the first that sets it. */
export function markInTurn(
  reader: Reader,
  user: string,
  markings: readonly (Marking & { by: MarkOrigin })[],
): MarkEvent[] {
  const setEarlier = new Map<Mark, EntrySet>();
  const operations = markings.map(({ entries, changes, by }) => {
    const steps = markValuesOf(changes).flatMap((each): Step[] => {
      const [earlier, fresh] = [setEarlier.get(each.mark) ?? {}, {} as EntrySet];
      setEarlier.set(each.mark, earlier);
      for (const [feed, ranges] of feedRanges(differing(reader, { ...each, entries }))) {
        const rest = subtract(ranges, earlier[feed] ?? []);
        if (rest.length > 0) [fresh[feed], earlier[feed]] = [rest, union(earlier[feed] ?? [], rest)];
      }
      return Object.keys(fresh).length > 0 ? [{ ...each, entries: fresh }] : [];
    });
    return { steps, by };
  });
  checkLabelRoom(
    reader,
    operations.flatMap(({ steps }) => steps),
  );
  return operations.flatMap(({ steps, by }) =>
    asOperation(
      steps.map((step) => markEvent(step, { user, entries: step.entries })),
      { by },
    ),
  );
}

/** Reverses the events of the operation that began at the revision `undoes`. */
export function undoOperation(reader: Reader, user: string, operation: MarkEvent[], undoes: number): MarkEvent[] {
  // A second undo does nothing, or it would take back what the user has marked since the first.
  if (reader.undone.has(undoes)) return [];
  const steps = operation.map((event): Step => {
    const { mark, value } = markValueOf(event);
    return { mark: markNow(reader, mark, undoes), value: !value, entries: event.data.entries };
  });
  const events = eventsOf(reader, user, steps);
  return asOperation(events.length > 0 ? events : [{ type: 'EntriesUnread', data: { user, entries: {} } }], { undoes });
}

/** Takes every mark that keeps an entry off these entries. */
export function releaseEntries(reader: Reader, user: string, entries: EntrySet): MarkEvent[] {
  const steps = [...KEEPING_FLAGS, ...labelSetsOf(reader)].map((mark) => ({ mark, value: false, entries }));
  return asOperation(eventsOf(reader, user, steps));
}

export function renameLabel(reader: Reader, user: string, label: string, name: string): MarkEvent[] {
  const entries = labelledEntries(reader, label);
  if (name === label) return [];
  if (labelSetsOf(reader).has(labelSet(name))) throw new Conflict('name: you already have a label with this name');
  return [
    { type: 'EntriesLabelled', data: { user, entries, label: name, renamedFrom: label } },
    { type: 'EntriesUnlabelled', data: { user, entries, label, renamedTo: name, continues: true } },
  ];
}

export function deleteLabel(reader: Reader, user: string, label: string): MarkEvent[] {
  return [{ type: 'EntriesUnlabelled', data: { user, entries: labelledEntries(reader, label), label } }];
}

export function noSuchLabel(): NotFound {
  return new NotFound('label: you have none with this name');
}

/** Throws `NotFound` if there are none. */
function labelledEntries({ subscriptions }: Reader, label: string): EntrySet {
  const entries: EntrySet = {};
  const set = labelSet(label);
  for (const { feed, sets } of subscriptions.values()) if (sets[set]) entries[feed] = sets[set];
  if (Object.keys(entries).length === 0) throw noSuchLabel();
  return entries;
}

function labelSetsOf({ subscriptions }: Reader): Set<Mark> {
  return new Set([...subscriptions.values()].flatMap(({ sets }) => labelSetsIn(sets)));
}

/** What a mark is called now, since a label may have been renamed after a revision. */
function markNow({ renames }: Reader, mark: Mark, revision: number): Mark {
  if (!isLabelSet(mark)) return mark;
  let label = labelOf(mark);
  for (const rename of renames) if (rename.revision > revision && rename.from === label) label = rename.to;
  return labelSet(label);
}

function eventsOf(reader: Reader, user: string, steps: Step[]): MarkEvent[] {
  const changing = netSteps(steps).flatMap((step) => {
    const entries = differing(reader, step);
    return Object.keys(entries).length > 0 ? [{ ...step, entries }] : [];
  });
  checkLabelRoom(reader, changing);
  return changing.map((step) => markEvent(step, { user, entries: step.entries }));
}

/** One step for each mark and value. Marks are set first: an entry with no source is gone as soon as no mark keeps it. */
function netSteps(steps: Step[]): Step[] {
  const byMark = new Map<Mark, { on: EntrySet; off: EntrySet }>();
  for (const { mark, value, entries } of steps) {
    const net = byMark.get(mark) ?? { on: {}, off: {} };
    byMark.set(mark, net);
    const [same, opposite] = value ? [net.on, net.off] : [net.off, net.on];
    for (const [feed, ranges] of feedRanges(entries)) {
      same[feed] = union(same[feed] ?? [], ranges);
      if (opposite[feed]) opposite[feed] = subtract(opposite[feed], ranges);
    }
  }
  // `is_read` leads, so that it changes before an entry is released.
  const marks = [...byMark].sort(([a], [b]) => Number(b === 'is_read') - Number(a === 'is_read'));
  return [true, false].flatMap((value) =>
    marks.map(([mark, { on, off }]) => ({ mark, value, entries: value ? on : off })),
  );
}

/** Those of a step's entries that the user has, and that it would change. */
function differing({ subscriptions }: Reader, { mark, value, entries }: Step): EntrySet {
  const found: EntrySet = {};
  for (const [feed, ranges] of feedRanges(entries)) {
    const subscription = subscriptions.get(feed);
    const seqs = subscription && havingMark(subscription.sets, mark, !value, intersect(ranges, subscription.visible));
    if (seqs?.length) found[feed] = seqs;
  }
  return found;
}

function checkLabelRoom({ subscriptions }: Reader, steps: Step[]): void {
  if (!steps.some(({ mark, value }) => value && isLabelSet(mark))) return;
  const uses = new Map<Mark, number>();
  const count = (mark: Mark, change: number): unknown => uses.set(mark, (uses.get(mark) ?? 0) + change);
  for (const { sets } of subscriptions.values()) for (const set of labelSetsIn(sets)) count(set, size(sets[set] ?? []));
  for (const { mark, value, entries } of steps.filter((step) => isLabelSet(step.mark)))
    for (const ranges of Object.values(entries)) count(mark, value ? size(ranges) : -size(ranges));
  const counts = [...uses.values()].filter((each) => each > 0);
  if (counts.length > MAX_LABELS) throw new Conflict(`labels: an account has at most ${MAX_LABELS} labels`);
  if (counts.reduce((sum, each) => sum + each, 0) > MAX_LABEL_USES)
    throw new Conflict(`labels: an account's entries have at most ${MAX_LABEL_USES} labels in all`);
}

function asOperation(events: MarkEvent[], shared?: Pick<MarkEvent['data'], 'by' | 'undoes'>): MarkEvent[] {
  for (const [index, { data }] of events.entries()) Object.assign(data, shared, index > 0 && { continues: true });
  return events;
}

export function feedRanges(entries: EntrySet): [feed: number, ranges: Ranges][] {
  return Object.entries(entries).map(([feed, ranges]) => [Number(feed), ranges]);
}
