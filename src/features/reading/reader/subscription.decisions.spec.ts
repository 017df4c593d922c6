import { given } from '../../../../test/support/given.js';
import { MAX_FULL_TEXT_SOURCES } from './subscription.decisions.js';
import type { ReaderEvent } from './reader.events.js';
import { readerAggregate } from './reader.js';
import { changeSource } from './source-change.decisions.js';

const added = (feed: number, processing: string[] | null): ReaderEvent => {
  const source = { source: `s${feed}`, feed, url: '', name: null, category: null, hidden: [], fetchRevision: 0 };
  return { type: 'SourceAdded', data: { user: 'u', ...source, processing } };
};

it('lets no further source ask for full text at the limit, while those that ask can still change', () => {
  const asking = Array.from({ length: MAX_FULL_TEXT_SOURCES }, (_, index) => added(index + 2, []));
  const reader = given(readerAggregate, added(1, null), ...asking);
  const change = (feed: number, changes: object) => {
    const present = { feed, url: '', private: false, head: 0, hidden: [], fetchRevision: 0 };
    return changeSource(reader, { user: 'u', source: `s${feed}`, changes, present });
  };
  expect(() => change(1, { fullText: true })).toThrow('fullText: at most');
  expect(change(2, { fullText: true })).toEqual([]);
  expect(change(2, { stages: ['a'] })).toMatchObject([{ data: { processing: ['a'] } }]);
});
