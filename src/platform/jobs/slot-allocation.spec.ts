import { SlotAllocation } from './slot-allocation.js';

const limits = { slotsPerGroup: (groups: number) => 6 / groups, slotsPerResource: 2 };
const rows = (group: string, count: number, lane?: string) => Array.from({ length: count }, () => ({ group, lane }));

it('divides the slots among the groups that have work running', () => {
  const alone = new SlotAllocation(limits, []);
  expect(rows('ann', 10).filter((row) => alone.admit(row))).toHaveLength(6);
  const both = new SlotAllocation(limits, [...rows('ann', 6), ...rows('bob', 1)]);
  expect(both.withRoom()).toEqual({ group: { $nin: ['ann'] } });
  expect(rows('bob', 10).filter((row) => both.admit(row))).toHaveLength(2);
});

it('leaves the rest of a group its slots when one resource is full', () => {
  const allocation = new SlotAllocation(limits, rows('ann', 2, 'slow'));
  expect(allocation.withRoom()).toEqual({ group: { $nin: [] }, lane: { $nin: ['slow'] } });
  expect([...rows('ann', 10, 'slow'), ...rows('ann', 1, 'quick')].filter((row) => allocation.admit(row))).toEqual(
    rows('ann', 1, 'quick'),
  );
});
