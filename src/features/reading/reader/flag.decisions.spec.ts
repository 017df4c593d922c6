import { given } from '../../../../test/support/given.js';
import { NotFound, PreconditionFailed } from '../../../platform/primitives/problems.js';
import { flagEntry, setFlags, undoMarkRead } from './flag.decisions.js';
import type { ReaderEvent } from './reader.events.js';
import { readerAggregate } from './reader.js';

const user = 'u1';
const added = {
  type: 'SourceAdded',
  data: { user, source: 's1', feed: 1, url: '', name: null, category: null, hidden: [[1, 2]], fetchRevision: 0 },
} as ReaderEvent;
const read = (from: number, to: number): ReaderEvent => ({
  type: 'EntriesRead',
  data: { user, entries: { 1: [[from, to]] } },
});
const star = { user, feed: 1, edits: 0, flags: { is_starred: true } };

it('records only the visible entries whose flag changes', () => {
  const reader = given(readerAggregate, added, read(3, 4));
  expect(setFlags(reader, user, { 1: [[1, 9]], 2: [[1, 9]] }, { is_read: true })).toEqual([read(5, 9)]);
});

it('refuses a flag on an entry from before the subscription', () => {
  expect(() => flagEntry(given(readerAggregate, added), { ...star, seq: 2 })).toThrow(NotFound);
});

it('refuses an ETag from before the last change', () => {
  const reader = given(readerAggregate, added, read(3, 3));
  expect(() => flagEntry(reader, { ...star, seq: 3, ifMatch: '"0-000"' })).toThrow(PreconditionFailed);
});

it('undoes a bulk mark once', () => {
  const undone = undoMarkRead(given(readerAggregate, added, read(3, 9)), user, { 1: [[3, 9]] }, 1);
  expect(undone).toEqual([{ type: 'EntriesUnread', data: { user, entries: { 1: [[3, 9]] }, undoes: 1 } }]);
  const later = given(readerAggregate, added, read(3, 9), ...undone, read(4, 4));
  expect(undoMarkRead(later, user, { 1: [[3, 9]] }, 1)).toEqual([]);
});
