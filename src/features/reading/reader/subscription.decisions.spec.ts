import { given } from '../../../../test/support/given.js';
import { changeSource, MAX_FULL_TEXT_SOURCES } from './subscription.decisions.js';
import type { ReaderEvent } from './reader.events.js';
import { readerAggregate } from './reader.js';

const added = (feed: number, processing: string[] | null): ReaderEvent => {
  const source = { source: `s${feed}`, feed, url: '', name: null, category: null, hidden: [], fetchRevision: 0 };
  return { type: 'SourceAdded', data: { user: 'u', ...source, processing } };
};

it('lets no further source ask for full text at the limit, while those that ask can still change', () => {
  const asking = Array.from({ length: MAX_FULL_TEXT_SOURCES }, (_, index) => added(index + 2, []));
  const reader = given(readerAggregate, added(1, null), ...asking);
  expect(() => changeSource(reader, 'u', 's1', { fullText: true })).toThrow('fullText: at most');
  expect(changeSource(reader, 'u', 's2', { fullText: true })).toEqual([]);
  expect(changeSource(reader, 'u', 's2', { stages: ['a'] })).toMatchObject([{ data: { processing: ['a'] } }]);
});
