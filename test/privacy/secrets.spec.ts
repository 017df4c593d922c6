import { Feedlog, PASSWORD } from '../support/feedlog.js';
import { dumpMongo, mongoText, withMongo } from '../support/mongo.js';
import { routesOf } from '../support/generators/openapi.js';
import { opml, outline, posts, Publisher, rss } from '../support/publisher.js';
import { readerApp } from '../support/clients/reader-app.js';
import { article, scraped } from '../support/scraping.js';
import { until } from '../support/until.js';

const feedlog = Feedlog.forTests({ LOG_LEVEL: 'debug' });
const publisher = Publisher.forTests();

/** In every password that is planted. */
const HIDDEN = 'hidden-everywhere';
/** In every `?token=` that is planted. The user who typed it may see it, and so the read models hold it. */
const TYPED = 'only-for-its-user';
const withLogin = (url: string) => url.replace('//', `//reader:${HIDDEN}@`);

async function snapshotOf(stream: string) {
  return until(async () => (await dumpMongo(feedlog)).snapshots?.find(({ _id }) => _id === stream));
}

/** A feed that is long enough for a snapshot, and that repeats its password in its links. */
function lockedFeed() {
  const link = withLogin(`${publisher.origin}/post`);
  const items = [{ guid: 'links', content: `<a href="${link}">A link</a><img src="${link}">` }, ...posts(1, 500)];
  const body = rss(items)
    .replace('<item>', `<link>${link}</link><item><enclosure url="${link}" type="audio/mpeg"/>`)
    .replace('/posts/links', link);
  const page = publisher.page(body);
  const authorization = `Basic ${btoa(`reader:${HIDDEN}`)}`;
  page.handler = ({ headers }, response) =>
    response.writeHead(headers.authorization === authorization ? page.status : 401, page.headers).end(body);
  return page;
}

it('lets no secret out of the log, into MongoDB, the output or an answer', async () => {
  const [owner, other] = [await feedlog.user(), await feedlog.user()];
  const answers = { owner: [] as string[], others: [] as string[] };
  const send = async (method: string, path: string, body?: unknown) => {
    const answer = await owner.send(method, path, body);
    answers.owner.push(`${method} ${path.slice(0, 20)}: ${answer.text}`);
    return answer.body;
  };

  const locked = lockedFeed();
  const tokenFeed = publisher.page(rss(posts(1, 2)), `/feed?token=${TYPED}`);
  const movedFeed = publisher.page(rss(posts(1, 2)), `/moved?token=${TYPED}`);
  const sources = [];
  for (const url of [withLogin(locked.url), tokenFeed.url, movedFeed.url]) {
    sources.push((await send('POST', '/source', { url })).id);
  }
  const publicFeed = publisher.feed(posts(1, 3));
  Object.assign(locked, { status: 301, headers: { location: withLogin(lockedFeed().url) } });
  Object.assign(movedFeed, { status: 301, headers: { location: publicFeed.url } });
  tokenFeed.status = 500;
  for (const id of [...sources, ...sources, ...sources]) await send('POST', `/source/${id}/refresh`);
  const othersSource = await other.ok('POST', '/source', { url: publicFeed.url });

  const missing = withLogin(`${publisher.origin}/missing?token=${TYPED}`);
  const page = withLogin(publisher.page(article(), `/page?token=${TYPED}`).url);
  const webhook = withLogin(`${publisher.origin}/hook?key=${HIDDEN}`);
  const tasks = [
    await scraped(owner, page, { stages: [], webhook, headers: { cookie: HIDDEN } }),
    await scraped(owner, missing, { stages: [] }),
  ];
  await send('POST', '/userfeeds', { url: page });
  await send('POST', '/source', { url: missing });
  await send('POST', '/opml', opml([missing, missing, withLogin('ftp://127.0.0.1/')].map(outline)));
  await send('GET', `/nowhere?password=${HIDDEN}`);
  await send('GET', `/source/%zz?password=${HIDDEN}`);
  await send('POST', '/token', { username: owner.username, password: HIDDEN });
  await send('POST', '/token', `{"password": ${HIDDEN}}`);
  await send('GET', `/reader/api/0/stream/contents?s=feed/${withLogin(tokenFeed.url)}`);

  const key = await owner.ok('POST', '/apikeys', { name: 'Phone' });
  const { secret } = await owner.ok('GET', '/scrape/webhook-secret');
  const app = await readerApp(feedlog, owner);
  for (let round = 0; round < 10; round++) {
    const keys = await Promise.all(Array.from({ length: 25 }, () => owner.ok('POST', '/apikeys', { name: 'Brief' })));
    await Promise.all(keys.map(({ id }) => owner.ok('DELETE', `/apikeys/${id}`)));
  }
  const [registered] = await feedlog.operator.list('/admin/events?type=FeedRegistered');
  await Promise.all([snapshotOf(`account-${owner.id}`), snapshotOf(registered.stream)]);

  const entries = (await owner.list('/userfeeds?q=link')).map(({ id }) => id);
  const ids = [...sources, ...entries, ...tasks.map(({ taskId }) => taskId), othersSource.id, owner.id];
  for (const { method, path, callers } of await routesOf(feedlog.anonymous)) {
    if (method !== 'GET' || /webhook-secret|stream$/.test(path)) continue;
    const paths = new Set(ids.map((id) => path.replace('{name}', 'content').replace(/\{\w+\}/g, id)));
    for (const each of paths) {
      if (callers.includes('operator')) answers.others.push(`${each}: ${(await feedlog.operator.get(each)).text}`);
      else answers.others.push(`${each}: ${(await other.get(each)).text}`);
      await send('GET', each);
    }
  }
  answers.others.push(JSON.stringify(await feedlog.operator.list('/admin/events?limit=1000')));
  const stored = await mongoText(feedlog);

  // Verify quotes the documents that differ from a replay.
  await withMongo(feedlog, async (database) => {
    const feeds = (await database.collections()).find(({ collectionName }) => /^feeds\b|^feeds_/.test(collectionName));
    await feeds!.updateMany({}, { $set: { url: 'damaged' } });
  });
  const verified = (await feedlog.operator.send('POST', '/admin/projections/feeds/verify')).text;
  expect(verified).toContain('damaged');
  answers.others.push(verified);

  const tokens = [owner.token!, key.token, app.auth, secret, feedlog.operator.token!];
  const secrets = [HIDDEN, btoa(`reader:${HIDDEN}`), PASSWORD, '$argon2', ...tokens];
  const found = (texts: string[], sought: string[]) =>
    texts.flatMap((text) =>
      sought
        .filter((each) => text.includes(each))
        .map((each) => `${text.slice(0, 40)} … ${text.slice(0, text.indexOf(each) + each.length).slice(-150)}`),
    );
  expect(found([await feedlog.logText()], [HIDDEN, TYPED, '$argon2', secret])).toHaveLength(4);
  expect({
    mongo: found([stored], secrets),
    output: found([feedlog.output], [...secrets, TYPED]),
    owner: found(answers.owner, secrets),
    others: found(answers.others, [...secrets, TYPED]),
  }).toEqual({ mongo: [], output: [], owner: [], others: [] });
});

it('purges snapshots that are not encrypted, and still reads a secret through one that is [slow]', async () => {
  const user = await feedlog.user();
  const source = await user.ok('POST', '/source', { url: withLogin(lockedFeed().url) });
  const [{ stream }] = (await feedlog.operator.ok('GET', '/admin/events?type=FeedRegistered&order=newest')).items;
  const snapshot = await snapshotOf(stream);
  const refresh = () => user.ok('POST', `/source/${source.id}/refresh`);

  await feedlog.restart();
  expect((await refresh()).outcome).toBe('unchanged');
  // A snapshot that could not be read would have been written again.
  expect(await snapshotOf(stream)).toEqual(snapshot);

  const old = { _id: 'feed-999' as never, version: 1, revision: 500, state: Buffer.from(HIDDEN) };
  await withMongo(feedlog, (database) => database.collection('snapshots').insertOne(old));
  await feedlog.restart();
  await until(async () => !(await mongoText(feedlog)).includes(HIDDEN));
  expect((await refresh()).outcome).toBe('unchanged');
});
