// A mark is a flag or a label. Each is stored as one named set of ranges in a subscription.
import { includes, intersect, type Ranges, subtract, union } from '../../../platform/primitives/ranges.js';
import { FLAG_CHANGES, FLAG_NAMES, flagEventType, type FlagName, FLAGS, type Flags, type FlagSet } from './flags.js';
import type { MarkData, MarkEvent } from './reader.events.js';

const LABEL_PREFIX = 'label:';

/** The name of a label's set. It is a field name in MongoDB, so dots are escaped. */
export type LabelSet = `${typeof LABEL_PREFIX}${string}`;
export type SetName = FlagSet | LabelSet;
export type Mark = FlagName | LabelSet;

/** A label has a set only while that is not empty. */
export type Sets = Record<FlagSet, Ranges> & Record<LabelSet, Ranges>;

export const EMPTY_SETS: Sets = { unread: [], starred: [], bookmarked: [] };

/** What to do to entries. A label in both lists is added. */
export interface MarkChanges extends Partial<Flags> {
  addLabels?: readonly string[];
  removeLabels?: readonly string[];
}

export function labelSet(label: string): LabelSet {
  return `${LABEL_PREFIX}${label.replaceAll('%', '%25').replaceAll('.', '%2E')}`;
}

export function labelOf(set: LabelSet): string {
  return set.slice(LABEL_PREFIX.length).replaceAll('%2E', '.').replaceAll('%25', '%');
}

export function isLabelSet(name: string): name is LabelSet {
  return name.startsWith(LABEL_PREFIX);
}

export function labelSetsIn(sets: Sets): LabelSet[] {
  return Object.keys(sets).filter(isLabelSet);
}

/** The names of an entry's labels, sorted. */
export function labelsOf({ sets }: { sets: Sets }, seq: number): string[] {
  return labelSetsIn(sets)
    .filter((set) => includes(sets[set] ?? [], seq))
    .map(labelOf)
    .sort();
}

/** The set that stores a mark, and the mark's value for that set's members. */
function storageOf(mark: Mark): { set: SetName; inSet: boolean } {
  return isLabelSet(mark) ? { set: mark, inSet: true } : FLAGS[mark];
}

/** Whether an entry with this mark is spared by retention, and stays with the user after they unsubscribe. */
export function keepsEntry(mark: Mark): boolean {
  return isLabelSet(mark) || FLAGS[mark].keepsEntry;
}

/** The entries that have a mark which keeps them. */
export function keptEntries({ sets }: { sets: Sets }, among?: Ranges): Ranges {
  const keeping = [sets.starred, sets.bookmarked, ...labelSetsIn(sets).map((set) => sets[set] ?? [])];
  return keeping.reduce((kept, ranges) => union(kept, among ? intersect(among, ranges) : ranges), []);
}

/** Those of `entries` for which the mark has this value. */
export function havingMark(sets: Sets, mark: Mark, value: boolean, entries: Ranges): Ranges {
  const { set, inSet } = storageOf(mark);
  return (value === inSet ? intersect : subtract)(entries, sets[set] ?? []);
}

/** The sets after the mark is given this value for these entries. */
export function withMark(sets: Sets, { mark, value }: MarkValue, entries: Ranges): Sets {
  const { set, inSet } = storageOf(mark);
  const ranges = (value === inSet ? union : subtract)(sets[set] ?? [], entries);
  const after = { ...sets, [set]: ranges };
  if (ranges.length === 0 && isLabelSet(set)) Reflect.deleteProperty(after, set);
  return after;
}

export interface MarkValue {
  mark: Mark;
  value: boolean;
}

/** The value that each mark is to have. Flags come first. */
export function markValuesOf({ addLabels = [], removeLabels = [], ...flags }: MarkChanges): MarkValue[] {
  return [
    ...FLAG_NAMES.flatMap((mark) => {
      const value = flags[mark];
      return value === undefined ? [] : [{ mark, value }];
    }),
    ...removeLabels.map((label) => ({ mark: labelSet(label), value: false })),
    ...addLabels.map((label) => ({ mark: labelSet(label), value: true })),
  ];
}

export function markValueOf({ type, data }: MarkEvent): MarkValue {
  if (type === 'EntriesLabelled' || type === 'EntriesUnlabelled')
    return { mark: labelSet(data.label), value: type === 'EntriesLabelled' };
  return { mark: FLAG_CHANGES[type].flag, value: FLAG_CHANGES[type].value };
}

export function markEvent({ mark, value }: MarkValue, data: MarkData): MarkEvent {
  return isLabelSet(mark)
    ? { type: value ? 'EntriesLabelled' : 'EntriesUnlabelled', data: { ...data, label: labelOf(mark) } }
    : { type: flagEventType(mark, value), data };
}
