import { setTimeout as sleep } from 'node:timers/promises';
import { type Random, rng } from '../../bench/race/origin/random.js';
import type { Feedlog } from '../../support/feedlog.js';
import { until } from '../../support/until.js';
import { SimulatedUser, Unanswered } from './simulated-user.js';
import { audit, verifyProjections } from './audit.js';
import type { Sites } from './sites.js';
import type { PruningLoad } from './pruning-load.js';

const USERS = 3;

/** Mixed load from several users, and the check of what it was promised. */
export class MixedLoad {
  /** Runs beside the users, if set. */
  pruning?: PruningLoad;
  private running: Promise<void>[] = [];
  private stopped = true;
  private readonly faults: unknown[] = [];

  private constructor(
    private readonly feedlog: Feedlog,
    private readonly sites: Sites,
    readonly actors: SimulatedUser[],
  ) {}

  static async on(feedlog: Feedlog, sites: Sites, random: Random) {
    const users = await Promise.all(Array.from({ length: USERS }, () => feedlog.user()));
    const actors = users.map((user) => new SimulatedUser(user, sites, rng(random() * 2 ** 31)));
    await Promise.all(actors.map((actor) => actor.subscribe()));
    return new MixedLoad(feedlog, sites, actors);
  }

  get acknowledged() {
    return this.actors.reduce((sum, actor) => sum + actor.acknowledged, 0);
  }

  /** Starts the load if it is not running, and waits for more writes to be acknowledged. */
  async write(writes: number) {
    const goal = this.acknowledged + writes;
    if (this.stopped) {
      this.stopped = false;
      this.running = [...this.actors, ...(this.pruning ? [this.pruning] : [])].map((actor) => this.act(actor));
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
    await this.pruning?.audit();
    if (verify) await verifyProjections(this.feedlog);
  }

  private async act(actor: SimulatedUser | PruningLoad) {
    while (!this.stopped) {
      await actor.step().catch((error: unknown) => {
        if (!(error instanceof Unanswered)) this.faults.push(error);
        return sleep(100);
      });
    }
  }
}
