import fc from 'fast-check';
import { atOrAfter, atOrBefore, includes, intersect, rangesOf, size, subtract, union, valuesOf } from './ranges.js';

const numbers = fc.uniqueArray(fc.integer({ min: 1, max: 40 }), { maxLength: 30 });
const sorted = (values: number[]) => [...new Set(values)].sort((a, b) => a - b);

it('merges what touches', () => {
  expect(rangesOf([5, 1, 2, 3, 2])).toEqual([
    [1, 3],
    [5, 5],
  ]);
});

it('behaves as the set of its numbers', () => {
  fc.assert(
    fc.property(numbers, numbers, fc.integer({ min: 0, max: 41 }), (a, b, probe) => {
      const [left, right] = [rangesOf(a), rangesOf(b)];
      expect([...valuesOf(left)]).toEqual(sorted(a));
      expect(union(left, right)).toEqual(rangesOf([...a, ...b]));
      expect(subtract(left, right)).toEqual(rangesOf(a.filter((value) => !b.includes(value))));
      expect(intersect(left, right)).toEqual(rangesOf(a.filter((value) => b.includes(value))));
      expect([size(left), includes(left, probe)]).toEqual([a.length, a.includes(probe)]);
      expect(atOrAfter(left, probe)).toBe(sorted(a).find((value) => value >= probe));
      expect(atOrBefore(left, probe)).toBe(sorted(a).findLast((value) => value <= probe));
    }),
    { seed: 1, numRuns: 300 },
  );
});
