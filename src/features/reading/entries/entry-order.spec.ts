import fc from 'fast-check';
import { includes, rangesOf } from '../../../platform/primitives/ranges.js';
import { runGroupOf } from '../../feeds/timeline/sorted-runs.js';
import { firstInOrder, type SortPosition } from './entry-order.js';

// Few distinct keys, so that feeds often tie. Ranges may run past a feed's last entry.
const selection = fc.record({
  sortKeys: fc.array(fc.integer({ min: -3, max: 12 }), { minLength: 1, maxLength: 10 }),
  ranges: fc.array(fc.integer({ min: 1, max: 12 }), { maxLength: 14 }).map(rangesOf),
});

it('pages exactly as sorting everything would', () => {
  fc.assert(
    fc.property(
      fc.array(selection, { maxLength: 8 }),
      fc.constantFrom('newest', 'oldest'),
      fc.integer({ min: 1, max: 7 }),
      (given, order, limit) => {
        const selections = given.map((each, index) => ({
          ...each,
          feed: index + 1,
          groups: [
            runGroupOf(
              each.sortKeys.map((_, row) => row + 1),
              each.sortKeys,
            ),
          ],
        }));
        const all = selections
          .flatMap(({ feed, sortKeys, ranges }) =>
            sortKeys
              .map((sortKey, index) => ({ sortKey, feed, seq: index + 1 }))
              .filter(({ seq }) => includes(ranges, seq)),
          )
          .sort((a, b) => a.sortKey - b.sortKey || a.feed - b.feed || a.seq - b.seq);
        if (order === 'newest') all.reverse();

        let cursor: SortPosition | undefined;
        for (let at = 0; at <= all.length; at += limit) {
          const page = firstInOrder(selections, order, cursor, limit).map(({ sortKey, feed, seq }) => ({
            sortKey,
            feed,
            seq,
          }));
          expect(page).toEqual(all.slice(at, at + limit));
          cursor = page.at(-1);
        }
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});
