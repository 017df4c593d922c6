import { join } from 'node:path';
import { describeWithEventStore, newLogSettings } from '../support/databases/event-store.js';
import { Feedlog } from '../support/feedlog.js';
import { Mongod } from '../support/databases/mongod.js';
import { opml, outline, posts, Publisher } from '../support/publisher.js';
import { until } from '../support/until.js';

describeWithEventStore('two nodes', () => {
  const mongod = new Mongod('set');
  const publisher = Publisher.forTests();
  const nodes = [new Feedlog(), new Feedlog({ ROLES: 'api' })] as const;
  const [first, second] = nodes;

  beforeAll(async () => {
    const MONGODB_URI = (await mongod.start()).uri();
    const shared = { ...newLogSettings(), MONGODB_URI, OPERATOR_TOKEN_FILE: join(first.dataDir, 'shared.token') };
    for (const node of nodes) Object.assign(node.settings, shared);
    for (const node of nodes) await node.start();
  }, 120_000);

  afterAll(() => Promise.all(nodes.map((node) => node.destroy())).finally(() => mongod.destroy()));

  it('lose no source or comment that one acknowledges while the other erases unused feeds', async () => {
    const user = second.anonymous.as((await first.user()).token!);
    const { url } = publisher.feed(posts(1, 1));
    let racing = true;
    const erasing = (async () => {
      while (racing) await first.operator.ok('POST', '/admin/prune', {});
    })();
    const afterErasure = () => first.operator.ok('POST', '/admin/prune', {});
    try {
      for (let round = 0; round < 12; round++) {
        await (round % 2 ? user.ok('POST', '/opml', opml([outline(url)])) : user.ok('POST', '/source', { url }));
        await afterErasure();
        const [source] = await user.list('/source');
        expect(source.url).toBe(url);
        const entry = await until(async () => (await user.list('/userfeeds'))[0]);

        const [comment] = await Promise.all([
          user.send('POST', '/comment', { feed: entry.id, message: 'Mine' }),
          user.ok('DELETE', `/source/${source.id}`),
        ]);
        expect([201, 404]).toContain(comment.status);
        if (comment.status === 404) continue;
        await afterErasure();
        const erased = await first.operator.list('/admin/events?type=FeedErased');
        expect(erased.map(({ data }) => data.feed)).not.toContain(Math.floor(entry.id / 1e7));
        await user.ok('DELETE', `/feed/${entry.id}/comments/${comment.body.id}`);
      }
    } finally {
      racing = false;
      await erasing;
    }
  });

  it("enforce on one the quota that the other's writes have filled", async () => {
    const user = await first.user();
    const elsewhere = second.anonymous.as(user.token!);
    await first.operator.ok('PUT', `/admin/users/${user.id}`, { quotaBytes: 5000 });
    const feed = publisher.feed(posts(1, 1));
    const { id } = await elsewhere.ok('POST', '/source', { url: feed.url });
    feed.publish(posts(1, 30));
    await user.ok('POST', `/source/${id}/refresh`);
    expect((await elsewhere.send('POST', '/scrape', { url: feed.url })).status).toBe(507);
  });
});
