import { listIds, type ReadPage } from './list-ids.js';

const TOTAL = 3600;

/** Pages of at most 1,000 by offset. Each `tied` entries have one date, and are in another order for each page. */
function server(tied: number) {
  const sizes: number[] = [];
  const readPage: ReadPage = (size, continuation) => {
    const from = Number(continuation ?? 0);
    const to = Math.min(from + Math.min(size, 1000), TOTAL);
    const shift = sizes.push(size);
    const idAt = (at: number) => String(at - (at % tied) + ((at + shift) % tied));
    const ids = Array.from({ length: to - from }, (_, index) => idAt(from + index));
    return Promise.resolve({ ids, continuation: to < TOTAL ? String(to) : null });
  };
  return { readPage, sizes };
}

it('reads a list in a fixed order once', async () => {
  const { readPage, sizes } = server(1);
  const { ids, missing } = await listIds(readPage, Infinity);
  expect([ids.size, missing, sizes.length]).toEqual([TOTAL, 0, 4]);
});

it('finds the ids that a page break among equal dates skips', async () => {
  const { ids, missing } = await listIds(server(60).readPage, Infinity);
  expect([ids.size, missing]).toEqual([TOTAL, 0]);
});

it('counts the ids that never come', async () => {
  const readPage: ReadPage = (_, continuation) =>
    Promise.resolve(continuation ? { ids: ['2', '3'], continuation: null } : { ids: ['1', '2'], continuation: '2' });
  expect(await listIds(readPage, Infinity)).toEqual({ ids: new Set(['1', '2', '3']), missing: 1 });
});

it('stops at the limit', async () => {
  const { readPage, sizes } = server(1);
  await listIds(readPage, 1500);
  expect(sizes).toHaveLength(2);
});
