import type { Checkpoint } from '../../src/platform/projections/runner/checkpoints.js';
import { rng } from '../bench/race/origin/random.js';
import { describeWithEventStore, newLogSettings } from '../support/databases/event-store.js';
import { Feedlog } from '../support/feedlog.js';
import { Mongod } from '../support/databases/mongod.js';
import { Publisher } from '../support/publisher.js';
import { until } from '../support/until.js';
import { MixedLoad } from './support/mixed-load.js';
import { itInFull, SEED } from './support/options.js';
import { Sites } from './support/sites.js';

describeWithEventStore('a leader that is paused until another has taken over', () => {
  const publisher = Publisher.forTests();

  itInFull('changes nothing when it wakes in the middle of its batches and jobs', async () => {
    const mongod = await new Mongod().start();
    const shared = { ...newLogSettings(), MONGODB_URI: mongod.uri(), OPERATOR_TOKEN: 'operator' };
    const [api, ...workers] = ['api', 'worker', 'worker'].map((ROLES) => new Feedlog({ ...shared, ROLES }));
    const leaders = async () => {
      const rows = await mongod.use((database) => database.collection<Checkpoint>('checkpoints').find().toArray());
      return rows.filter(({ _id }) => !_id.includes('@')).map(({ leader }) => leader);
    };
    let load: MixedLoad | undefined;
    try {
      await workers[0]!.start();
      await Promise.all([workers[1]!.start(), api!.start()]);
      load = await MixedLoad.on(api!, new Sites(publisher), rng(SEED));
      for (const leader of workers) {
        const [paused] = await leaders();
        await load.write(30);
        leader.process.kill('SIGSTOP');
        await until(async () => !(await leaders()).includes(paused!), 60_000);
        // What it holds is now stale, and its polls and jobs have gone to the other.
        await load.write(30);
        await load.audit();
        await load.write(10);
        leader.process.kill('SIGCONT');
        await load.write(30);
        await load.audit();
        expect(await leaders()).not.toContain(paused);
      }
    } finally {
      for (const worker of workers) worker.process?.kill('SIGCONT');
      await load?.stop();
      await Promise.all([api!, ...workers].map((node) => node.destroy())).finally(() => mongod.destroy());
    }
  });
});
