import type { QueryBus } from '@nestjs/cqrs';
import { TooMuchAtOnce } from '../../../platform/projections/read-models/find-within.js';
import { loadEntries, type SubscribedEntry } from './load-entries.js';

it.each([50, 4, 1])('ends a page with the entry that passes 32 MB, if %i can be loaded at once', async (atOnce) => {
  const execute = async ({ ids }: { ids: number[] }) => {
    if (ids.length > atOnce) throw new TooMuchAtOnce();
    return ids.map((_id) => ({ _id, bytes: 10 * 1024 * 1024 }));
  };
  const subscribed = { subscription: { feed: 0, visible: [], sets: { unread: [], starred: [], bookmarked: [] } } };
  const wanted = Array.from({ length: 50 }, (_, index) => ({ subscribed, seq: index + 1 }));
  const { loaded, taken } = await loadEntries(
    { execute } as unknown as QueryBus,
    'user',
    wanted as unknown as SubscribedEntry[],
  );
  expect([loaded.map(([, { body }]) => body._id), taken]).toEqual([[1, 2, 3, 4], 4]);
});
