import { setTimeout as sleep } from 'node:timers/promises';
import { int, pick, rng } from '../bench/race/origin/random.js';
import { Feedlog } from '../support/feedlog.js';
import { reachableByHubs } from '../support/hub.js';
import { Publisher } from '../support/publisher.js';
import { until } from '../support/until.js';
import { MixedLoad } from './support/mixed-load.js';
import { FULL, KILLS, progress, SEED } from './support/options.js';
import { discard, signalMongod } from './support/private-mongod.js';
import { Sites } from './support/sites.js';
import { FEATURES } from './support/workloads/features.js';
import { Pruning } from './support/workloads/pruning.js';

const VICTIMS = ['mongod', 'server', 'both'] as const;
type Victim = (typeof VICTIMS)[number];

/** Each check reads all that a server holds, so a new one now and then keeps the cost of a round flat. */
const ROUNDS_FOR_ONE_SERVER = 6;

const publisher = Publisher.forTests();
const random = rng(SEED);
const counts = {
  kills: 0,
  mongod: 0,
  server: 0,
  both: 0,
  whileRecovering: 0,
  rebuilds: 0,
  audits: 0,
  writes: 0,
  pruned: 0,
};

async function kill(feedlog: Feedlog, victim: Victim) {
  const mongodDied = victim !== 'server' && signalMongod(feedlog, 'SIGKILL');
  const serverDied = victim !== 'mongod' && feedlog.running;
  if (serverDied) await feedlog.stop('SIGKILL');
  if (!mongodDied && !serverDied) return 0;
  counts[mongodDied && serverDied ? 'both' : mongodDied ? 'mongod' : 'server']++;
  counts.kills++;
  return 1;
}

async function round(feedlog: Feedlog, load: MixedLoad, startMs: number) {
  const victim = VICTIMS[counts.audits % VICTIMS.length]!;
  await load.write(int(random, 5, FULL ? 200 : 40));
  if (random() < 0.25) {
    const { name } = pick(random, await feedlog.operator.list('/admin/projections'));
    await feedlog.operator.ok('POST', `/admin/projections/${name}/rebuild`);
    counts.rebuilds++;
  }
  await sleep(int(random, 0, 200));
  // A server that lives on keeps its load through the outage.
  await Promise.all([kill(feedlog, victim), victim === 'mongod' || load.stop()]);

  if (random() < 0.25 && counts.kills < KILLS && counts.audits >= VICTIMS.length) {
    const starting = feedlog.running || feedlog.listen().catch(() => undefined);
    await sleep(random() * startMs * (victim === 'mongod' ? 0.7 : 1.2));
    counts.whileRecovering += await kill(feedlog, victim === 'mongod' ? victim : pick(random, ['server', 'both']));
    await starting;
  }
  if (feedlog.running) {
    await until(async () => (await feedlog.anonymous.get('/health/ready')).status === 200, 90_000);
    await load.write(5);
  } else await feedlog.start();
  await load.audit();
  // A second kill may meet `mongod` while it starts, and the server rightly says so.
  const output = feedlog.output.replace(/.*mongod could not start: \S+ was ended by SIGKILL.*/g, '');
  expect(output).not.toContain('"level":"error"');
  counts.audits++;
  return victim;
}

async function oneServer() {
  const feedlog = new Feedlog(await reachableByHubs());
  let load: MixedLoad | undefined;
  try {
    let began = Date.now();
    await feedlog.start();
    const startMs = Date.now() - began;
    load = await MixedLoad.on(feedlog, new Sites(publisher), random);
    const pruning = await load.add(Pruning);
    if (FULL) for (const feature of FEATURES) await load.add(feature);
    for (let rounds = 0; rounds < ROUNDS_FOR_ONE_SERVER && counts.kills < KILLS; rounds++) {
      began = Date.now();
      const victim = await round(feedlog, load, startMs);
      progress(`kill ${counts.kills} of ${KILLS} (${victim}): whole after ${Date.now() - began} ms`);
    }
    counts.writes += load.acknowledged;
    counts.pruned += pruning.pruned;
  } catch (error) {
    process.stderr.write(`Failed after kill ${counts.kills}. Kept ${feedlog.dataDir}. Output:\n${feedlog.output}\n`);
    throw error;
  } finally {
    await Promise.all([load?.stop(), discard(feedlog)]);
  }
  await feedlog.destroy();
}

it(
  `loses and doubles nothing in ${KILLS} kills under load, with seed ${SEED} [slow]`,
  async () => {
    while (counts.kills < KILLS) await oneServer();
    progress(JSON.stringify(counts));
  },
  KILLS * 120_000,
);
