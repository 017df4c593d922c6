import { KeyTable } from './key-table.js';

it('finds every id by its key, also after it has grown', () => {
  const table = new KeyTable();
  const keyOf = (id: number) => 2 ** 51 + (id % 2500) * 1_000_003;
  for (let id = 0; id < 5000; id++) table.add(keyOf(id), 2 ** 40 + id);
  for (let id = 0; id < 2500; id++) expect(table.candidates(keyOf(id))).toEqual([2 ** 40 + id + 2500, 2 ** 40 + id]);
  expect(table.candidates(7)).toEqual([]);
});
