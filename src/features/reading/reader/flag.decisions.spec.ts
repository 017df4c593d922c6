import { given } from '../../../../test/support/given.js';
import { NotFound, PreconditionFailed } from '../../../platform/primitives/problems.js';
import { flagEntry } from './flag.decisions.js';
import { markEntries, renameLabel, undoOperation } from './mark.decisions.js';
import type { MarkEvent, ReaderEvent } from './reader.events.js';
import { readerAggregate } from './reader.js';

const user = 'u1';
const added = {
  type: 'SourceAdded',
  data: { user, source: 's1', feed: 1, url: '', name: null, category: null, hidden: [[1, 2]], fetchRevision: 0 },
} as ReaderEvent;
const read = (from: number, to: number): MarkEvent => ({
  type: 'EntriesRead',
  data: { user, entries: { 1: [[from, to]] } },
});
const star = { user, feed: 1, edits: 0, flags: { is_starred: true } };

it('records only the visible entries whose flag changes', () => {
  const reader = given(readerAggregate, added, read(3, 4));
  expect(markEntries(reader, user, [{ entries: { 1: [[1, 9]], 2: [[1, 9]] }, changes: { is_read: true } }])).toEqual([
    read(5, 9),
  ]);
});

it('refuses a flag on an entry from before the subscription', () => {
  expect(() => flagEntry(given(readerAggregate, added), { ...star, seq: 2 })).toThrow(NotFound);
});

it('refuses an ETag from before the last change', () => {
  const reader = given(readerAggregate, added, read(3, 3));
  expect(() => flagEntry(reader, { ...star, seq: 3, ifMatch: '"0-000"' })).toThrow(PreconditionFailed);
});

it('undoes a bulk mark once', () => {
  const undone = undoOperation(given(readerAggregate, added, read(3, 9)), user, [read(3, 9)], 1);
  expect(undone).toEqual([{ type: 'EntriesUnread', data: { user, entries: { 1: [[3, 9]] }, undoes: 1 } }]);
  const later = given(readerAggregate, added, read(3, 9), ...undone, read(4, 4));
  expect(undoOperation(later, user, [read(3, 9)], 1)).toEqual([]);
});

it('undoes the flags and labels of one operation, also after the label is renamed', () => {
  const entries = { 1: [[3, 5]] } as const;
  const changes = { is_read: true, is_starred: true, addLabels: ['old'] };
  const operation = markEntries(given(readerAggregate, added), user, [{ entries, changes }], { rule: 'r1' });
  expect(operation.map(({ type, data }) => [type, data.by, data.continues])).toEqual([
    ['EntriesRead', { rule: 'r1' }, undefined],
    ['EntriesStarred', { rule: 'r1' }, true],
    ['EntriesLabelled', { rule: 'r1' }, true],
  ]);
  const renamed = [
    added,
    ...operation,
    ...renameLabel(given(readerAggregate, added, ...operation), user, 'old', 'new'),
  ];
  const undone = undoOperation(given(readerAggregate, ...renamed), user, operation, 1);
  expect(given(readerAggregate, ...renamed, ...undone).subscriptions).toEqual(
    given(readerAggregate, added).subscriptions,
  );
});

it('lets the later of two markings win where they overlap', () => {
  const markings = [
    { entries: { 1: [[3, 9]] }, changes: { is_read: true } },
    { entries: { 1: [[6, 9]] }, changes: { is_read: false } },
  ] as const;
  expect(markEntries(given(readerAggregate, added), user, markings)).toEqual([read(3, 5)]);
});

it('takes a million uses of labels, and no more', () => {
  const label = (name: string, last: number) =>
    [{ entries: { 1: [[3, last]] }, changes: { addLabels: [name] } }] as const;
  const reader = given(
    readerAggregate,
    added,
    ...markEntries(given(readerAggregate, added), user, label('a', 1_000_001)),
  );
  expect(markEntries(reader, user, label('b', 3))).toHaveLength(1);
  expect(() => markEntries(reader, user, label('b', 4))).toThrow(/at most 1000000 labels in all/);
});
