import { rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { Faults } from '../support/faults/faults.js';
import { Feedlog } from '../support/feedlog.js';
import { Load } from '../support/generators/load.js';
import { built } from '../support/databases/logs.js';
import { mongoUri, withMongo } from '../support/mongo.js';
import { posts, Publisher } from '../support/publisher.js';
import { RandomCommands, SEED } from '../support/generators/random-commands.js';
import { documentsOf, eventsOf, readModels, replay } from '../support/generators/replay.js';
import { article } from '../support/scraping.js';
import { until } from '../support/until.js';

const faults = new Faults();
const feedlog = Feedlog.forTests(faults.settings);
const publisher = Publisher.forTests();
const randomCommands = new RandomCommands(feedlog, publisher);

const admin = (path: string) => feedlog.operator.list(`/admin/${path}`);
const status = async (name: string) => (await admin('projections')).find((each) => each.name === name);

/** Waits until no work is left that could add an event. */
async function settled() {
  const newest = async () => (await feedlog.operator.ok('GET', '/admin/events?order=newest&limit=1')).newer;
  await until(async () => {
    const before = await newest();
    const consumers = [...(await admin('sagas')), ...(await admin('projections'))];
    const idle = consumers.every(({ state, lag }) => state === 'live' && lag === 0);
    return idle && (await admin('jobs')).length === 0 && before === (await newest());
  });
}

async function rebuildAll() {
  const before = await admin('projections');
  await feedlog.operator.ok('POST', '/admin/projections/rebuild');
  await until(async () =>
    (await admin('projections')).every((now, index) => now.generation > before[index].generation),
  );
}

async function liveDocuments() {
  const projections = (await admin('projections')).filter(({ name }) => name !== 'search');
  return withMongo(feedlog, async (database) => {
    const read = async ({ name, generation }) => [
      name,
      await documentsOf(database.collection(`${name}_${generation}`)),
    ];
    return Object.fromEntries(await Promise.all(projections.map(read)));
  });
}

/** All that the random commands' users can ask, less what the next poll may change. */
function answers() {
  const lists = ['/source', '/categories', '/userfeeds', '/userfeeds?q=text', '/apikeys', '/scrape'];
  const polling = { lastFetchedAt: null, nextFetchAt: null, error: null, failingSince: null };
  return Promise.all(
    randomCommands.users.map(async (user) => {
      const [sources, ...rest] = await Promise.all(lists.map((path) => user.list(path)));
      const oldest = rest[1]!.slice(-2).flatMap(({ id }) => [`/feed/${id}`, `/userfeed/${id}/history`]);
      const more = await Promise.all([user.ok('GET', '/unread'), ...oldest.map((path) => user.list(path))]);
      const all = [sources!.map((source) => ({ ...source, ...polling })), ...rest, ...more];
      return JSON.parse(JSON.stringify(all).replaceAll(feedlog.url, ''));
    }),
  );
}

// Every test starts from the accounts and events that these random commands leave.
beforeAll(async () => {
  await randomCommands.gather();
  const steps = randomCommands.steps(4);
  const [crashAt] = fc.sample(fc.noBias(fc.integer({ min: 8, max: 16 })), { seed: SEED, numRuns: 1 });
  for (let turn = 0; steps.length > 0; turn++) {
    const running = steps.splice(0, 4).map((step) => randomCommands.perform(step));
    if (turn === crashAt) await Promise.race(running).then(() => feedlog.restart('SIGKILL'));
    await Promise.all(running);
  }
  await randomCommands.fillRareReadModels();
  await randomCommands.prune();
  randomCommands.stopPublishing();
  await settled();
  const live = await liveDocuments();
  expect(randomCommands.faults).toEqual([]);
  expect(Object.keys(live).filter((name) => live[name].length === 0)).toEqual([]);
}, 120_000);

describe('after random commands, several at once and through a crash', () => {
  it('a replay in any batches, with any crashes, gives the live read models', async () => {
    await settled();
    const live = await liveDocuments();
    const [models, events] = [await readModels(), await eventsOf(feedlog)];
    expect(models.map(({ name }) => name).sort()).toEqual(Object.keys(live));
    const batch = fc.record({
      size: fc.oneof(fc.integer({ min: 1, max: 5 }), fc.integer({ min: 1, max: 80 })),
      crash: fc.option(fc.record({ written: fc.array(fc.boolean()) }), { freq: 2 }),
    });
    const mongo = await (await built('platform/mongo/mongo.js')).Mongo.connect(mongoUri(feedlog));
    await fc
      .assert(
        fc.asyncProperty(fc.array(batch, { minLength: 4, maxLength: 12 }), async (batches) => {
          const replayed = models.map((model) => replay(model, events, batches, mongo));
          await Promise.allSettled(replayed);
          for (const [index, { name }] of models.entries()) expect(await replayed[index]).toEqual(live[name]);
        }),
        { seed: SEED, numRuns: 6, endOnFailure: true },
      )
      .finally(() => mongo.close());
  });

  it('verifying finds no difference, and a rebuild gives the same read models and fetches nothing', async () => {
    await settled();
    const [live, { fetched }] = [await liveDocuments(), randomCommands];
    for (const { name } of await admin('projections'))
      expect(await feedlog.operator.ok('POST', `/admin/projections/${name}/verify`)).toMatchObject({ differences: [] });
    await rebuildAll();
    expect(await liveDocuments()).toEqual(live);
    expect(randomCommands.fetched).toBe(fetched);
  });

  it('rebuilding and verifying under load change no answer, and lose no write [slow]', async () => {
    const before = await answers();
    const load = await new Load([feedlog]).start(publisher, 2);
    let done = false;
    const operate = async () => {
      await rebuildAll();
      for (const name of ['feeds', 'categories', 'search'])
        expect(await feedlog.operator.ok('POST', `/admin/projections/${name}/verify`)).toMatchObject({
          differences: [],
        });
      await rebuildAll();
    };
    const ask = async () => {
      for (let last = false; !last; expect(await answers()).toEqual(before)) last = done;
    };
    await Promise.all([operate().finally(() => (done = true)), ask()]).finally(() => load.stop());
    await load.verify(feedlog);
  });
});

describe('a rebuild that is under way', () => {
  let user;
  const titles = async () => (await user.list('/userfeeds?limit=1000')).map(({ title }) => title);
  const items = posts(1, 60).map((item) => ({ ...item, content: 'words '.repeat(10_000) }));

  /** Starts a rebuild that halts at the last entry, after more than one batch. */
  async function begin() {
    faults.set('slow', true);
    await feedlog.operator.ok('POST', '/admin/projections/entries/rebuild');
    return until(async () => (await status('entries')).rebuild?.progress > 0 && status('entries'));
  }

  beforeAll(async () => {
    user = await feedlog.user();
    await user.ok('POST', '/source', { url: publisher.feed(items).url });
    await user.ok('POST', '/source', { url: publisher.feed([{ guid: 'held', title: 'Held' }]).url });
  });

  it('can be cancelled', async () => {
    const { generation, state } = await begin();
    const cancel = async () => (await feedlog.operator.send('DELETE', '/admin/projections/entries/rebuild')).status;
    expect([state, await cancel(), await cancel()]).toEqual(['rebuilding', 204, 409]);
    faults.set('slow', false);
    expect(await status('entries')).toMatchObject({ state: 'live', generation, rebuild: null });
  });

  it('goes on after a crash, and a raised version is rebuilt at that start [slow]', async () => {
    const [{ rebuild }, categories, before] = [await begin(), await status('categories'), await answers()];
    expect(rebuild.progress).toBeLessThan(1);
    faults.set('newer', true);
    await feedlog.restart('SIGKILL');
    await until(async () => (await status('categories')).generation > categories.generation);
    expect(await status('categories')).toMatchObject({
      version: categories.version + 1,
      generation: categories.generation + 1,
      lag: 0,
    });
    expect((await status('entries')).rebuild.progress).toBeGreaterThan(0);
    expect(await answers()).toEqual(before);

    faults.set('slow', false);
    await until(async () => (await status('entries')).generation === rebuild.generation);
    expect(await titles()).toHaveLength(61);
  });
});

it('brings everything back, an unfinished task too, when MongoDB and the search index are lost [slow]', async () => {
  const user = await feedlog.user();
  const page = Object.assign(publisher.page(article()), { headers: { 'content-type': 'text/html' } });
  page.handler = () => undefined;
  const { taskId } = await user.ok('POST', '/scrape', { url: page.url, render: 'never', stages: [] });
  await until(() => page.requests.length > 0);
  const before = await answers();

  await feedlog.stop();
  for (const folder of ['mongo', 'search']) rmSync(join(feedlog.dataDir, folder), { recursive: true });
  page.handler = undefined;
  await feedlog.start();
  expect(await answers()).toEqual(before);
  await until(async () => (await user.ok('GET', `/scrape/${taskId}`)).status === 'completed');
  expect(page.requests).toHaveLength(2);
});
