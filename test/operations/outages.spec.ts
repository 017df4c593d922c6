import { describeWithEventStore, EVENTSTORE_URL, newLogSettings } from '../support/databases/event-store.js';
import { Feedlog } from '../support/feedlog.js';
import { FaultProxy } from '../support/faults/fault-proxy.js';
import { Load } from '../support/generators/load.js';
import { Mongod } from '../support/databases/mongod.js';
import { posts, Publisher } from '../support/publisher.js';
import { until } from '../support/until.js';

const [mongod, mongoProxy, logProxy] = [new Mongod(), new FaultProxy(), new FaultProxy()];
const feedlog = new Feedlog();
const publisher = Publisher.forTests();

const health = () => feedlog.anonymous.get('/health/ready');
const recovered = () => until(async () => (await health()).status === 200);

function expectUnavailable(answer: Awaited<ReturnType<typeof health>>, database: string) {
  expect(answer).toMatchObject({ status: 503, body: { detail: expect.stringContaining(database) } });
  expect(answer.headers.get('retry-after')).toBe('2');
  expect(answer.text).not.toContain('127.0.0.1');
}

async function reader() {
  const user = await feedlog.user();
  const source = await user.ok('POST', '/source', { url: publisher.feed(posts(1, 2)).url });
  return { user, source, entries: await user.list('/userfeeds') };
}

beforeAll(async () => {
  feedlog.settings = {
    MONGODB_URI: await mongoProxy.before((await mongod.start()).uri()),
    ...newLogSettings(EVENTSTORE_URL && (await logProxy.before(EVENTSTORE_URL))),
  };
});

afterEach(() => [mongoProxy, logProxy].forEach((proxy) => proxy.set('open')));

afterAll(async () => {
  await feedlog.destroy().finally(() => mongod.destroy());
  for (const proxy of [mongoProxy, logProxy]) proxy.close();
});

it('waits for databases that are not up yet, and says which', async () => {
  for (const proxy of [mongoProxy, logProxy]) proxy.set('shut');
  await feedlog.listen();
  for (const database of EVENTSTORE_URL ? ['MongoDB', 'EventStoreDB'] : ['MongoDB'])
    expectUnavailable(await health(), database);
  expect((await feedlog.anonymous.get('/health/live')).status).toBe(200);
  for (const proxy of [mongoProxy, logProxy]) proxy.set('open');
  await until(() => feedlog.output.includes('is listening'));
  await recovered();
});

it.each(['shut', 'frozen'] as const)('does what it can while MongoDB is %s, and recovers', async (state) => {
  const { user, source, entries } = await reader();
  mongoProxy.set(state);
  const [ready, refresh] = await Promise.all([health(), user.send('POST', `/source/${source.id}/refresh`)]);
  for (const answer of [ready, refresh]) expectUnavailable(answer, 'MongoDB');
  expect(ready.text).not.toContain('EventStoreDB');
  await user.ok('PUT', `/userfeed/${entries[0].id}`, { is_read: true });
  expect(await user.list('/userfeeds?is_read=false')).toEqual([entries[1]]);
  const comment = await user.ok('POST', '/comment', { feed: entries[0].id, message: 'Meanwhile' });

  mongoProxy.set('open');
  await recovered();
  await until(async () => (await user.get(`/feed/${entries[0].id}`)).status === 200);
  expect(await user.list(`/feed/${entries[0].id}`)).toEqual([comment]);
});

describeWithEventStore('EventStoreDB', () => {
  it.each(['shut', 'frozen'] as const)('when %s, stops commands and not queries, and is found again', async (state) => {
    const { user, entries } = await reader();
    logProxy.set(state);
    const ready = await health();
    for (const answer of [ready, await user.send('POST', '/category', { name: 'Refused' })])
      expectUnavailable(answer, 'EventStoreDB');
    expect(ready.text).not.toContain('MongoDB');
    expect(await user.list('/userfeeds')).toEqual(entries);

    logProxy.set('open');
    await recovered();
    const category = await user.ok('POST', '/category', { name: 'Taken' });
    expect(await user.list('/categories')).toEqual([category]);
  });

  it('does not get an append twice when its answer is lost', async () => {
    const user = await feedlog.user();
    await user.list('/categories');
    const lost = logProxy.loseAnswerTo('Only once');
    const category = await user.ok('POST', '/category', { name: 'Only once' });
    await lost;
    expect(await user.list('/categories')).toEqual([category]);
    expect((await feedlog.logText()).match(/Only once/g)).toHaveLength(1);
  });

  it('loses and doubles nothing when both databases come and go under load', async () => {
    const load = await new Load([feedlog]).start(publisher);
    for (const proxy of [logProxy, mongoProxy, logProxy]) {
      proxy.set('shut');
      await until(async () => (await health()).status === 503);
      proxy.set('open');
      await load.goesOn();
    }
    await load.verify(feedlog);
    expect(feedlog.output).not.toContain('"level":"error"');
  }, 120_000);
});
