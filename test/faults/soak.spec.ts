import { rng } from '../bench/race/origin/random.js';
import { Feedlog, PASSWORD } from '../support/feedlog.js';
import { reachableByHubs } from '../support/hub.js';
import { loopback } from '../support/loopback.js';
import { posts, Publisher } from '../support/publisher.js';
import { idle } from './support/audit.js';
import { MixedLoad } from './support/mixed-load.js';
import { itInFull, progress, SEED, SOAK_MINUTES } from './support/options.js';
import { MIB, Probe, type Usage } from './support/probe.js';
import { Sites } from './support/sites.js';
import { FEATURES } from './support/workloads/features.js';

const WRITES_IN_A_VISIT = 500;
/** How far the last third of the run may lie above the middle one. The first is for warming up. */
const LEEWAY: Usage = { held: 12 * MIB, rss: 64 * MIB, handles: 10, files: 20, threads: 2 };

const probe = new Probe();
const publisher = Publisher.forTests();
const random = rng(SEED);

/**
 * New users come, write and are checked, and then erase their accounts. The shared feeds stop growing, and the private ones
 * go with their owners, so caches that fill up are not taken for leaks.
 */
async function visit(feedlog: Feedlog, sites: Sites, broken: string) {
  const login = { url: publisher.feed(posts(1, 50)).url, username: 'name', password: 'secret' };
  const load = await MixedLoad.on(feedlog, sites, random);
  try {
    for (const feature of FEATURES) await load.add(feature);
    await load.write(WRITES_IN_A_VISIT);
    await load.audit({ verify: false });
    for (const { user } of [...load.actors, ...load.workloads]) {
      await user.ok('POST', '/source', login);
      await user.list('/userfeeds?q=post');
      expect((await user.send('POST', '/source', { url: broken })).status).toBe(422);
      await user.ok('DELETE', '/user', { password: PASSWORD });
    }
    await idle(feedlog);
    return load.acknowledged;
  } finally {
    await load.stop();
    sites.webhook.bodies.length = 0;
  }
}

/** The least of each measure, since a leak raises the floor and passing work does not. */
function floorOf(samples: Usage[], measure: keyof Usage) {
  return Math.min(...samples.map((sample) => sample[measure]));
}

itInFull(
  `holds its memory, handles, sockets and threads level over ${SOAK_MINUTES} minutes of load`,
  async () => {
    const broken = await loopback(({ socket }) => socket.destroy());
    const feedlog = await new Feedlog({ ...probe.settings, ...(await reachableByHubs()) }).start();
    const sites = new Sites(publisher, 20);
    const samples: Usage[] = [];
    let writes = 0;
    try {
      for (const began = Date.now(); Date.now() - began < SOAK_MINUTES * 60_000 || samples.length < 3;) {
        writes += await visit(feedlog, sites, broken.url);
        const usage = await probe.measure(feedlog);
        samples.push(usage);
        const shown = { ...usage, held: `${(usage.held / MIB).toFixed(1)} MiB`, rss: `${(usage.rss / MIB) | 0} MiB` };
        progress(`${((Date.now() - began) / 1000) | 0} s, ${writes} writes: ${JSON.stringify(shown)}`);
      }
      expect(feedlog.output).not.toContain('"level":"error"');
    } finally {
      await feedlog.destroy();
    }
    const third = Math.floor(samples.length / 3);
    const growth = (Object.keys(LEEWAY) as (keyof Usage)[]).map((measure) => {
      const grown = floorOf(samples.slice(-third), measure) - floorOf(samples.slice(-2 * third, -third), measure);
      return [measure, grown] as const;
    });
    progress(
      `${writes} writes. Growth from the middle third to the last: ${JSON.stringify(Object.fromEntries(growth))}`,
    );
    expect(growth.filter(([measure, grown]) => grown > LEEWAY[measure])).toEqual([]);
  },
  (SOAK_MINUTES + 10) * 60_000,
);
