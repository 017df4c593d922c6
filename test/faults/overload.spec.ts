import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { Feedlog, PASSWORD } from '../support/feedlog.js';
import { opml, posts, Publisher, rss } from '../support/publisher.js';
import { gated } from '../support/scraping.js';
import { until } from '../support/until.js';
import { itInFull } from './support/options.js';
import { ENDLESS, MIB, Probe } from './support/probe.js';

const probe = new Probe();
const publisher = Publisher.forTests();
const feedlog = Feedlog.forTests(probe.settings);
const sockets: Socket[] = [];

const hangUp = () => sockets.splice(0).forEach((socket) => socket.destroy());
afterEach(hangUp);

/** A connection that sends what it is given, and reads nothing. */
async function rawly(...parts: (string | Buffer)[]) {
  const socket = connect(Number(new URL(feedlog.url).port), '127.0.0.1').on('error', () => undefined);
  sockets.push(socket);
  await once(socket, 'connect');
  for (const part of parts) socket.write(part);
}

function head(line: string, token: string, length = 0) {
  const headers = `authorization: Bearer ${token}\r\ncontent-type: application/json\r\ncontent-length: ${length}`;
  return `${line} HTTP/1.1\r\nhost: feedlog\r\n${headers}\r\n\r\n`;
}

async function expectRefusal(ask: () => ReturnType<Feedlog['anonymous']['get']>, what: string) {
  const { headers, body } = await until(async () => {
    // A refusal may close the connection while its request is still being sent.
    const answer = await ask().catch(() => undefined);
    return answer?.status === 429 && answer;
  });
  expect([headers.get('retry-after'), body.detail]).toEqual(['1', expect.stringContaining(what)]);
}

it("bounds one user's waiting requests, also those whose caller has gone, and serves others", async () => {
  const [greedy, modest] = await Promise.all([feedlog.user(), feedlog.user()]);
  const feed = gated(publisher, rss(posts(1, 1)));
  const body = JSON.stringify({ url: feed.url });
  await expectRefusal(async () => {
    await rawly((head('POST /source', greedy.token!, body.length) + body).repeat(250));
    return greedy.get('/unread');
  }, 'requests');
  hangUp();
  await modest.ok('GET', '/unread');
  await expectRefusal(() => greedy.get('/unread'), 'requests');
  feed.open();
  await until(async () => (await greedy.get('/unread')).body.total === 1);
});

it('bounds uploads that stall, takes small ones meanwhile, and forgets those that are dropped', async () => {
  const user = await feedlog.user();
  const upload = () => user.send('POST', '/opml', opml([' '.repeat(MIB)]));
  const before = await probe.measure(feedlog);
  const most = Buffer.alloc(MIB - 1);
  for (let n = 0; n < 300; n++) await rawly(head('POST /category', 'nobody', MIB), most);
  await expectRefusal(upload, 'uploads');
  await until(() => sockets.every(({ writableLength }) => writableLength === 0));
  await until(async () => (await probe.measure(feedlog)).held - before.held < 160 * MIB);
  await user.ok('POST', '/category', { name: 'Small' });
  hangUp();
  await until(async () => (await upload().catch(() => undefined))?.status === 202);
});

it('bounds answers that nobody reads, and forgets those that are dropped', async () => {
  const user = await feedlog.user();
  const content = 'word '.repeat(MIB / 5);
  await user.ok('POST', '/source', { url: publisher.feed(posts(1, 10).map((post) => ({ ...post, content }))).url });
  for (let n = 0; n < 10; n++) await rawly(head('GET /userfeeds', user.token!).repeat(3));
  await expectRefusal(async () => {
    // An answer that is read holds a place for a moment, in which a stalled one may have been refused.
    await rawly(head('GET /userfeeds', user.token!));
    return user.get('/userfeeds');
  }, 'answers');
  await user.ok('GET', '/userfeeds?content=false');
  hangUp();
  await until(async () => (await user.get('/userfeeds')).status === 200);
});

itInFull('refuses logins past the queue for hashing', async () => {
  const { username } = await feedlog.user();
  const logIn = () => feedlog.anonymous.send('POST', '/token', { username, password: PASSWORD });
  const answers = await Promise.all(Array.from({ length: 800 }, logIn));
  expect([...new Set(answers.map(({ status }) => status))].sort()).toEqual([200, 503]);
  expect((await logIn()).status).toBe(200);
});

itInFull('refuses large feeds while too many wait for a thread', async () => {
  const user = await feedlog.user();
  const body = Buffer.from(ENDLESS.padEnd(40 * MIB));
  const answers = Array.from({ length: 8 }, () => user.send('POST', '/source', { url: publisher.page(body).url }));
  await expectRefusal(() => Promise.race(answers), 'large documents');
  await Promise.all(answers);
});
