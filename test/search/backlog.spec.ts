import { join } from 'node:path';
import Database from 'better-sqlite3';
import { Feedlog } from '../support/feedlog.js';
import { Publisher } from '../support/publisher.js';
import { until } from '../support/until.js';

const feedlog = Feedlog.forTests();
const publisher = Publisher.forTests();

it('gives exact results while the index is behind, and after a restart with it behind [slow]', async () => {
  const [user, other] = [await feedlog.user(), await feedlog.user()];
  const search = async (q: string) => (await user.list(`/userfeeds?q=${q}`)).map(({ title }) => title).sort();
  const kept = { guid: 'kept', content: 'An apple that stays.' };
  const feed = publisher.feed([kept, { guid: 'edited', content: 'An apple to be replaced.' }]);
  const { id } = await user.ok('POST', '/source', { url: feed.url });
  await until(async () => (await feedlog.operator.list('/admin/projections')).every(({ lag }) => lag === 0));
  expect(await search('apple')).toEqual(['edited', 'kept']);

  const expectExactResults = async () => {
    const expected = { apple: ['kept', 'new'], pear: ['edited'], '-apple': ['edited'], '"creme app"*': ['new'] };
    for (const [q, titles] of Object.entries(expected)) expect([q, await search(q)]).toEqual([q, titles]);
  };

  // The lock holds the index back as a long backlog would, and leaves it readable.
  const index = new Database(join(feedlog.dataDir, 'search', '1.sqlite'));
  index.exec('BEGIN IMMEDIATE');
  try {
    await other.ok('POST', '/source', { url: publisher.feed([{ guid: 'foreign', content: 'An apple.' }]).url });
    feed.publish([{ guid: 'new', content: 'A <b>crème</b> apple.' }, kept, { guid: 'edited', content: 'Now a pear.' }]);
    await user.ok('POST', `/source/${id}/refresh`);
    await expectExactResults();
    await feedlog.stop('SIGKILL');
  } finally {
    index.close();
  }
  await feedlog.listen();
  await until(async () => (await user.get('/userfeeds').catch(() => undefined))?.status === 200);
  await expectExactResults();
});
