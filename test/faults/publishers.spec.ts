import type { RequestListener } from 'node:http';
import { Feedlog } from '../support/feedlog.js';
import { loopback } from '../support/loopback.js';
import { posts, Publisher, rss } from '../support/publisher.js';
import { article, ended, scrape, scraped } from '../support/scraping.js';
import { until } from '../support/until.js';
import { itInFull } from './support/options.js';
import { ENDLESS, Probe } from './support/probe.js';

const publisher = Publisher.forTests();
const feedlog = Feedlog.forTests(new Probe().settings);
const CHUNK = Buffer.alloc(1024 * 1024, ' ');

const hangs: RequestListener = () => undefined;
const loops: RequestListener = ({ url }, response) => void response.writeHead(302, { location: `${url}x` }).end();
const trickles: RequestListener = (_, response) => {
  const drip = setInterval(() => response.write(' '), 200);
  response.on('close', () => clearInterval(drip));
};
const floods: RequestListener = (_, response) => void response.on('drain', () => response.write(CHUNK)).write(CHUNK);

/** Subscribes to a working feed that then misbehaves. Expects the cause, and new entries once the feed recovers. */
async function recoversFrom(misbehaviour: RequestListener, cause: RegExp) {
  const [user, feed] = [await feedlog.user(), publisher.feed(posts(1, 2))];
  const source = `/source/${(await user.ok('POST', '/source', { url: feed.url })).id}`;
  feed.handler = (_, response) => response.writeHead(302, { location: bad.url }).end();
  const bad = await loopback(misbehaviour);
  const [refresh, subscription] = await Promise.all([
    user.ok('POST', `${source}/refresh`),
    user.send('POST', '/source', { url: bad.url }),
  ]);
  expect(subscription.body).toMatchObject({ status: 422, detail: expect.stringMatching(cause) });
  expect(refresh.outcome).toBe('failed');
  expect(await user.ok('GET', source)).toMatchObject({ unread: 2, error: expect.stringMatching(cause) });

  feed.handler = undefined;
  feed.publish(posts(1, 3));
  await user.ok('POST', `${source}/refresh`);
  expect(await user.ok('GET', source)).toMatchObject({ unread: 3, error: null });
}

async function othersAreServed() {
  const user = await feedlog.user();
  await user.ok('POST', '/source', { url: publisher.feed(posts(1, 2)).url });
  expect((await scraped(user, publisher.page(article()).url, { stages: [] })).status).toBe('completed');
}

it('gives up on a publisher that redirects for ever, or sends an endless body', async () => {
  await Promise.all([recoversFrom(loops, /10 redirects/), recoversFrom(floods, /over the limit/)]);
});

itInFull('gives up on a publisher that hangs or trickles', async () => {
  await Promise.all([recoversFrom(hangs, /within 30 s/), recoversFrom(trickles, /within 30 s/)]);
});

itInFull('stops a page that takes for ever to parse, and meanwhile serves others', async () => {
  const [user, page] = [await feedlog.user(), publisher.page(ENDLESS + article())];
  const path = await scrape(user, page.url);
  await until(() => page.requests.length > 0);
  await othersAreServed();
  expect((await user.ok('GET', path)).status).toBe('in_progress');
  expect((await ended(user, path)).error).toMatchObject({ code: 'too_complex' });
});

itInFull("stops a host's feeds that take for ever to parse, and meanwhile serves others", async () => {
  const [user, host] = [await feedlog.user(), await loopback((_, response) => response.end(ENDLESS + rss([])))];
  let answered = 0;
  const slow = [1, 2, 3, 4].map((n) =>
    user.send('POST', '/source', { url: `${host.url}/${n}` }).finally(() => answered++),
  );
  await until(() => host.requests.length === slow.length);
  await othersAreServed();
  expect(answered).toBe(0);
  for (const { body } of await Promise.all(slow))
    expect(body).toMatchObject({ status: 422, detail: expect.stringContaining('more than 30 seconds') });
});
