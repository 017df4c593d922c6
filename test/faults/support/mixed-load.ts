import { setTimeout as sleep } from 'node:timers/promises';
import { type Random, rng } from '../../bench/race/origin/random.js';
import type { Feedlog } from '../../support/feedlog.js';
import { until } from '../../support/until.js';
import { Unanswered } from './load-client.js';
import { SimulatedUser } from './simulated-user.js';
import { audit, verifyProjections } from './audit.js';
import type { Sites } from './sites.js';
import type { Workload, WorkloadClass } from './workloads/workload.js';

const USERS = 3;
/** A workload rests this long after each step, which keeps its data small enough to check in full. */
const REST_MS = 100;

/** Mixed load from several users, and the check of what it was promised. */
export class MixedLoad {
  /** These run beside the users. */
  readonly workloads: Workload[] = [];
  private running: Promise<void>[] = [];
  private stopped = true;
  private readonly faults: unknown[] = [];

  private constructor(
    private readonly feedlog: Feedlog,
    private readonly sites: Sites,
    readonly actors: SimulatedUser[],
    private readonly random: Random,
  ) {}

  static async on(feedlog: Feedlog, sites: Sites, random: Random) {
    const users = await Promise.all(Array.from({ length: USERS }, () => feedlog.user()));
    const actors = users.map((user) => new SimulatedUser(user, sites, rng(random() * 2 ** 31)));
    await Promise.all(actors.map((actor) => actor.subscribe()));
    return new MixedLoad(feedlog, sites, actors, random);
  }

  /** Adds a workload, with a user of its own. */
  async add<W extends Workload>(Kind: WorkloadClass<W>) {
    const random = rng(this.random() * 2 ** 31);
    const workload = new Kind(this.feedlog, this.sites.publisher, await this.feedlog.user(), random);
    await workload.setUp();
    this.workloads.push(workload);
    return workload;
  }

  get acknowledged() {
    return [...this.actors, ...this.workloads].reduce((sum, { client }) => sum + client.acknowledged, 0);
  }

  /** Starts the load if it is not running, and waits for more writes to be acknowledged. */
  async write(writes: number) {
    const goal = this.acknowledged + writes;
    if (this.stopped) {
      this.stopped = false;
      this.running = [
        ...this.actors.map((actor) => this.act(actor)),
        ...this.workloads.map((each) => this.act(each, REST_MS)),
      ];
    }
    await until(() => this.acknowledged >= goal || this.faults.length > 0, 90_000);
  }

  async stop() {
    this.stopped = true;
    await Promise.all(this.running);
  }

  /** Verifying replays the whole log. */
  async audit({ verify = true } = {}) {
    await this.stop();
    expect(this.faults).toEqual([]);
    await audit(this.feedlog, this.sites, this.actors);
    await Promise.all(this.workloads.map((workload) => workload.audit()));
    if (verify) await verifyProjections(this.feedlog);
  }

  private async act(actor: SimulatedUser | Workload, restMs = 0) {
    while (!this.stopped) {
      await actor.step().catch((error: unknown) => {
        if (!(error instanceof Unanswered)) this.faults.push(error);
        return sleep(100);
      });
      if (restMs > 0) await sleep(restMs);
    }
  }
}
