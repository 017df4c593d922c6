import mongoose from 'mongoose';
import { Feedlog } from '../support/feedlog.js';
import { dumpMongo } from '../support/mongo.js';
import { posts, Publisher } from '../support/publisher.js';
import { until } from '../support/until.js';

const ENTRIES = 6000;
const MAX_BYTES = { snapshots: 260 * 1024, others: 16 * 1024 };

const feedlog = Feedlog.forTests();
const publisher = Publisher.forTests();

const projected = () =>
  until(async () => (await feedlog.operator.list('/admin/projections')).every(({ lag }) => lag === 0), 40_000);

it('keeps every document small for a long feed with many edits and scattered marks, and reads them back [slow]', async () => {
  const [user, feed] = [await feedlog.user(), publisher.feed(posts(1, ENTRIES))];
  const { id } = await user.ok('POST', '/source', { url: feed.url });
  feed.publish(posts(1, 2000).map((post) => ({ ...post, content: `Rewritten, as ${post.title} was wrong.` })));
  await user.ok('POST', `/source/${id}/refresh`);
  const first = Number((await user.ok('GET', '/userfeeds?order=oldest&limit=1')).items[0].id);
  const ids = Array.from({ length: ENTRIES / 2 }, (_, index) => String(first + 2 * index));
  await user.ok('POST', '/userfeeds/read', { ids });
  await projected();
  await until(async () => (await dumpMongo(feedlog)).snapshots?.some(({ parts, part }) => parts > 1 && part === 0));

  const oversize = Object.entries(await dumpMongo(feedlog)).flatMap(([collection, docs]) =>
    docs
      .map((doc) => ({ collection, id: doc._id, bytes: mongoose.mongo.BSON.calculateObjectSize(doc) }))
      .filter(({ bytes }) => bytes > MAX_BYTES[collection === 'snapshots' ? collection : 'others']),
  );
  expect(oversize).toEqual([]);

  await feedlog.restart();
  feed.publish([...posts(ENTRIES + 1, ENTRIES + 1), ...posts(3000, 3000)]);
  expect(await user.ok('POST', `/source/${id}/refresh`)).toMatchObject({ discovered: 1 });
  expect((await user.ok('GET', '/unread')).total).toBe(ENTRIES / 2 + 1);
  const { items } = await user.ok('GET', '/userfeeds?is_read=false&limit=3');
  expect(items.map(({ title }) => title)).toEqual([1, 0, -2].map((offset) => `Post ${ENTRIES + offset}`));
}, 120_000);

it('lists only the latest changes of a feed that is renamed at every fetch, and still replays the first [slow]', async () => {
  const [user, feed] = [await feedlog.user(), publisher.feed(posts(1, 1), 'Name 1')];
  const { id } = await user.ok('POST', '/source', { url: feed.url });
  const at = new Date().toISOString();
  for (let number = 2; number <= 260; number++) {
    feed.publish(posts(number, number), `Name ${number}`);
    await user.ok('POST', `/source/${id}/refresh`);
  }
  await projected();
  const views = Object.entries(await dumpMongo(feedlog)).flatMap(([name, docs]) => (/^feeds_/.test(name) ? docs : []));
  expect(views.find(({ url }) => url === feed.url)!.milestones).toHaveLength(256);
  expect(await user.ok('GET', `/source/${id}?at=${at}`)).toMatchObject({ name: 'Name 1', unread: 1 });
}, 120_000);
