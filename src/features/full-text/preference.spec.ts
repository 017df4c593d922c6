import { Timeline } from '../feeds/timeline/timeline.js';
import { isWithinFetchLimit, stagesAt, startingEntries } from './preference.js';

it('joins the stages of all who asked at a position, whatever they asked before or since', () => {
  const preference = (...changes: [number, string[] | null][]) => ({
    changes: changes.map(([position, stages]) => ({ position, stages })),
  });
  const preferences = [preference([10, []], [20, ['a']], [40, null]), preference([30, ['a', 'b']], [50, null])];
  const at = [5, 15, 25, 35, 45, 55].map((position) => stagesAt(preferences, position));
  expect(at).toEqual([null, [], ['a'], ['a', 'b'], ['a', 'b'], null]);
});

const seqs = Array.from({ length: 1504 }, (_, index) => index + 1);
const times = seqs.map((seq) => [3, 1503, 1504].findIndex((last) => seq <= last) + 1);
const positions = times.map((time) => 10 * time);
const timeline = new Timeline([{ seqs, times, sortKeys: times, positions, linkKeys: seqs, titleKeys: seqs }]);

it('takes the newest thousand entries of each fetch', () => {
  const within = [1, 3, 4, 503, 504, 1503, 1504].filter((seq) => isWithinFetchLimit(timeline, seq));
  expect(within).toEqual([1, 3, 504, 1503, 1504]);
});

it('starts a source with the newest hundred entries that it had when it was added', () => {
  expect(startingEntries(timeline, 5, [])).toEqual([]);
  expect(startingEntries(timeline, 15, [[2, 2]])).toEqual([1, 3]);
  expect(startingEntries(timeline, 25, [])).toEqual(Array.from({ length: 100 }, (_, index) => 1404 + index));
});
