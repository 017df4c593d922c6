import type { QueryBus } from '@nestjs/cqrs';
import { loadEntries, type Shelved } from './shelved-entries.js';

it('ends a page with the entry that passes 32 MB', async () => {
  const body = { json: Buffer.alloc(10 * 1024 * 1024) };
  const queries = { execute: ({ ids }: { ids: number[] }) => Promise.resolve(ids.map(() => body)) };
  const shelf = { subscription: { feed: 1, visible: [], unread: [], starred: [], bookmarked: [] } };
  const wanted = Array.from({ length: 50 }, (_, index) => ({ shelf, seq: index + 1 }));
  const { loaded, taken } = await loadEntries(queries as unknown as QueryBus, wanted as unknown as Shelved[]);
  expect([loaded.length, taken]).toEqual([4, 4]);
});
