import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Feedlog } from '../support/feedlog.js';
import { OfflineClient, readAfresh } from '../support/clients/offline-client.js';
import { posts, Publisher } from '../support/publisher.js';
import { until } from '../support/until.js';

// The embedded log, since its files can be copied.
const feedlog = Feedlog.forTests({ EVENTSTORE_URL: '', EVENTSTORE_NAMESPACE: '' });
const publisher = Publisher.forTests();
const inData = (name: string) => join(feedlog.dataDir, name);

async function reader() {
  const user = await feedlog.user();
  const feed = publisher.feed(posts(1, 3));
  const { id } = await user.ok('POST', '/source', { url: feed.url });
  const client = new OfflineClient(user);
  await client.catchUp();
  return {
    user,
    client,
    feed,
    publish(last: number) {
      feed.publish(posts(1, last));
      return user.ok('POST', `/source/${id}/refresh`);
    },
    status: async () => (await user.get(`/changes?cursor=${client.cursor}`)).status,
    isExact: async () => expect(await client.catchUp(2)).toEqual(await readAfresh(user)),
  };
}

it('keeps a cursor across a restart and a rebuild, but not an older log that lacks what it has seen [slow]', async () => {
  const [marking, following, paging, idle] = [await reader(), await reader(), await reader(), await reader()];
  await paging.publish(9);
  await paging.client.pull(2);
  await following.publish(4);
  await feedlog.stop();
  cpSync(inData('log'), inData('backup'), { recursive: true });
  await feedlog.start();
  for (const { name } of await feedlog.operator.list('/admin/projections'))
    await feedlog.operator.ok('POST', `/admin/projections/${name}/rebuild`);
  await until(async () =>
    (await feedlog.operator.list('/admin/projections')).every(({ generation }) => generation > 1),
  );

  // All this is lost. `paging` sees it on a page of changes that are themselves in the backup.
  await marking.user.ok('POST', '/userfeeds/read', {});
  await marking.isExact();
  await following.publish(5);
  await following.isExact();
  await paging.user.ok('POST', '/userfeeds/read', {});
  expect((await paging.client.pull(2)).entries).toMatchObject([{ is_read: true }, { is_read: true }]);
  await idle.isExact();
  const late = new OfflineClient(idle.user);
  await late.catchUp();

  await feedlog.stop();
  rmSync(inData('log'), { recursive: true });
  cpSync(inData('backup'), inData('log'), { recursive: true });
  await feedlog.start('--afresh');
  const statuses = () => Promise.all([marking, following, paging].map(({ status }) => status()));
  await idle.publish(4);
  expect(await statuses()).toEqual([410, 410, 410]);

  // The same things happen again, at the same revisions, and the log grows past every cursor.
  for (const { user } of [marking, paging]) await user.ok('POST', '/userfeeds/read', {});
  await following.publish(5);
  await following.publish(50);
  expect(await statuses()).toEqual([410, 410, 410]);
  // These lost nothing. The position of `late` has since been used again, for an entry that it must get.
  await idle.isExact();
  expect(await late.catchUp()).toEqual(idle.client.copy);
}, 120_000);
