import { Feedlog } from '../support/feedlog.js';
import { opml, outline, posts, Publisher } from '../support/publisher.js';
import { until } from '../support/until.js';

const publisher = Publisher.forTests();
const feedlog = Feedlog.forTests();

it('stores a new feed once for all who subscribe to it at once, by any route', async () => {
  const [importer, ...users] = await Promise.all([1, 2, 3].map(() => feedlog.user()));
  for (let feeds = 1; feeds <= 5; feeds++) {
    const { url } = publisher.feed(posts(1, 3));
    const [, ...answers] = await Promise.all([
      importer!.ok('POST', '/opml', opml([outline(url)])),
      ...[...users, ...users].map((user) => user.send('POST', '/source', { url })),
    ]);
    expect(answers.map(({ status }) => status).sort()).toEqual([201, 201, 409, 409]);
  }
  const idsOf = async (user) => (await user.list('/userfeeds')).map(({ id }) => id);
  await until(async () => (await idsOf(importer)).length >= 15);
  const ids = await idsOf(importer);
  expect(ids).toHaveLength(15);
  for (const user of users) expect(await idsOf(user)).toEqual(ids);
});

it('discovers an entry once, however many refreshes race for it', async () => {
  const feed = publisher.feed(posts(1, 1));
  const users = await Promise.all([1, 2].map(() => feedlog.user()));
  const sources = await Promise.all(users.map((user) => user.ok('POST', '/source', { url: feed.url })));
  for (let published = 3; published <= 11; published += 2) {
    feed.publish(posts(1, published));
    const answers = await Promise.all(
      [0, 1, 0, 1].map((n) => users[n]!.ok('POST', `/source/${sources[n].id}/refresh`)),
    );
    expect(answers.map(({ discovered }) => discovered).sort()).toEqual([0, 0, 0, 2]);
    for (const user of users) expect((await user.ok('GET', '/unread')).total).toBe(published);
  }
});
