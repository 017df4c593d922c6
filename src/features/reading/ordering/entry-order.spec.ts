import fc from 'fast-check';
import { includes, rangesOf } from '../../../platform/primitives/ranges.js';
import { runGroupOf } from '../../feeds/timeline/sorted-runs.js';
import { firstInOrder, type SortPosition } from './entry-order.js';

const BLOCK = 4;

// Few distinct keys, so that entries often tie. A null is a pruned entry, and ranges may run past a feed's last entry.
const selection = fc.record({
  keys: fc.array(fc.option(fc.integer({ min: -3, max: 12 })), { maxLength: 20, size: 'max' }),
  ranges: fc.array(fc.integer({ min: 1, max: 22 }), { maxLength: 30, size: 'max' }).map(rangesOf),
  /** How many of its entries the feed has when the first page is read. One more comes before each later page. */
  head: fc.nat(20),
});

const entriesOf = (keys: (number | null)[], feed: number): SortPosition[] =>
  keys.flatMap((sortKey, index) => (sortKey === null ? [] : [{ sortKey, feed, seq: index + 1 }]));

function groupsOf(entries: SortPosition[]) {
  const blocks = new Set(entries.map(({ seq }) => Math.floor(seq / BLOCK)));
  return [...blocks]
    .map((block) => entries.filter(({ seq }) => Math.floor(seq / BLOCK) === block))
    .map((rows) =>
      runGroupOf(
        rows.map(({ seq }) => seq),
        rows.map(({ sortKey }) => sortKey),
      ),
    );
}

it('pages exactly as sorting everything would, while entries arrive in any order of date', () => {
  fc.assert(
    fc.property(
      fc.array(selection, { maxLength: 8 }),
      fc.constantFrom('newest', 'oldest'),
      fc.integer({ min: 1, max: 7 }),
      (given, order, limit) => {
        const compare = (a: SortPosition, b: SortPosition) =>
          (order === 'newest' ? -1 : 1) * (a.sortKey - b.sortKey || a.feed - b.feed || a.seq - b.seq);
        let cursor: SortPosition | undefined;
        for (let pages = 0; pages === 0 || cursor; pages++) {
          const selections = given.map(({ keys, ranges, head }, index) => {
            const entries = entriesOf(keys.slice(0, head + pages), index + 1);
            return { feed: index + 1, ranges, entries, groups: groupsOf(entries) };
          });
          const rest = selections
            .flatMap(({ entries, ranges }) => entries.filter(({ seq }) => includes(ranges, seq)))
            .filter((entry) => !cursor || compare(entry, cursor) > 0)
            .sort(compare);
          const page = firstInOrder(selections, { order, cursor, count: limit }).map(({ sortKey, feed, seq }) => ({
            sortKey,
            feed,
            seq,
          }));
          expect(page).toEqual(rest.slice(0, limit));
          cursor = page.at(-1);
        }
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});
