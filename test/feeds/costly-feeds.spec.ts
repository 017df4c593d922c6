import { gzipSync } from 'node:zlib';
import { ENDLESS, Probe } from '../faults/support/probe.js';
import { Feedlog } from '../support/feedlog.js';
import { loopback } from '../support/loopback.js';
import { posts, Publisher, rss } from '../support/publisher.js';
import { article, scraped } from '../support/scraping.js';
import { until } from '../support/until.js';

const publisher = Publisher.forTests();
const feedlog = Feedlog.forTests(new Probe().settings);

it('refuses a small download that holds millions of tags', async () => {
  const item = `<item><description><![CDATA[${'<b>'.repeat(128)}${'<a>'.repeat(3_900_000)}]]></description></item>`;
  const body = gzipSync(`<rss><channel>${item.repeat(4)}</channel></rss>`);
  const host = await loopback((_, response) => response.writeHead(200, { 'content-encoding': 'gzip' }).end(body));
  const answer = await (await feedlog.user()).send('POST', '/source', { url: host.url });
  expect(answer.body).toMatchObject({ status: 422, detail: expect.stringContaining('4,000,000 markup characters') });
});

it("serves others while one user's feeds, on many hosts, take for ever to parse", async () => {
  const [user, other] = [await feedlog.user(), await feedlog.user()];
  const hosts = await Promise.all(
    Array.from({ length: 8 }, () => loopback((_, response) => response.end(ENDLESS + rss([])))),
  );
  const outlines = hosts.map(({ url }) => `<outline xmlUrl="${url}/feed"/>`);
  await user.ok('POST', '/opml', `<opml><body>${outlines.join('')}</body></opml>`);
  await until(() => hosts.every(({ requests }) => requests.length > 0));

  for (let round = 0; round < 3; round++) {
    await other.ok('POST', '/source', { url: publisher.feed(posts(1, 2)).url });
    expect((await scraped(other, publisher.page(article()).url, { stages: [] })).status).toBe('completed');
  }
  // Had the other user waited for a thread, one of these would have reached its time limit first.
  expect((await user.list('/source')).map(({ error }) => error)).toEqual(hosts.map(() => null));
});
