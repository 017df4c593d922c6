import { Injectable } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import { Settings } from '../../../platform/config/settings.js';
import { type RateLimit, RateLimits } from '../../../platform/http/rate-limits.js';
import { TooMany } from '../../../platform/primitives/problems.js';
import { KeyedLimiter } from '../../../platform/concurrency/keyed-limiter.js';
import { TaskJobs } from '../steps/task-jobs.js';
import { TasksModel } from '../tasks/task.projection.js';
import { RequireRoom } from '../../accounts/account/storage.commands.js';

const REQUESTS: RateLimit = { what: 'scrape requests, batches and retries', perMinute: 300 };
const MAX_UNFINISHED = 2000;
const RETRY_AFTER_SECONDS = 30;

/** How much scraping one user may ask for. */
@Injectable()
export class Quota {
  /** One request of a user at a time, or several batches would each fit into the same room. */
  private readonly users = new KeyedLimiter(1);

  constructor(
    private readonly settings: Settings,
    private readonly limits: RateLimits,
    private readonly docs: TasksModel,
    private readonly jobs: TaskJobs,
    private readonly commands: CommandBus,
  ) {}

  /** Throws `OverQuota`, or `TooMany` unless `count` more tasks fit beside the user's own and the entries that they asked for. */
  async check(user: string, count: number): Promise<void> {
    await this.commands.execute(new RequireRoom([user]));
    if (!this.settings.RATE_LIMIT) return;
    const model = await this.docs.model();
    const own = await model.countDocuments({ user, status: { $in: ['pending', 'in_progress'] } });
    const unfinished = own + (await this.jobs.countOnDemand(user));
    if (unfinished + count <= MAX_UNFINISHED) return;
    const message = `The limit is ${MAX_UNFINISHED} unfinished tasks. You have ${unfinished}, and asked for ${count} more.`;
    throw new TooMany(message, RETRY_AFTER_SECONDS);
  }

  /** Runs `start`, which begins `count` tasks, or throws as `check` does. */
  async spend<Result>(user: string, count: number, start: () => Promise<Result>): Promise<Result> {
    if (!this.settings.RATE_LIMIT) return this.check(user, count).then(start);
    await this.limits.take(REQUESTS, user);
    return this.users.run(user, async () => {
      await this.check(user, count);
      return start();
    });
  }
}
