import type { FeedEvent } from '../feed/feed.events.js';
import { type Feed, feedAggregate } from '../feed/feed.js';
import { commitPrune, proposePrune, vetoPrune } from './prune.decisions.js';

const commit = { proposal: 1, entries: [[1, 5]] as const, discoveredBefore: '2030-01-01T00:00:00.000Z' };

function after(state: Feed, { events }: { events: FeedEvent[] }, revision: number) {
  return feedAggregate.evolve(state, { ...events[0], revision, at: commit.discoveredBefore } as never);
}

const proposed = () => after(feedAggregate.initial(), proposePrune(feedAggregate.initial(), [[1, 5]]), 1);

it('spares an entry that was vetoed or offered again after the proposal', () => {
  const vetoed = after(proposed(), vetoPrune(proposed(), [[2, 2]]), 2);
  expect(commitPrune({ ...vetoed, offered: [[4, 5]] }, commit).result).toEqual([
    [1, 1],
    [3, 3],
  ]);
});

it('tells a veto that comes after the commit which entries are lost', () => {
  const pruned = after(proposed(), commitPrune(proposed(), commit), 2);
  expect(vetoPrune(pruned, [[5, 6]])).toEqual({ events: [], result: [[5, 5]] });
});

it('commits nothing once another proposal has taken the place of its own', () => {
  const replaced = after(proposed(), proposePrune(proposed(), [[1, 6]]), 2);
  expect(commitPrune(replaced, commit)).toEqual({ events: [], result: undefined });
});
