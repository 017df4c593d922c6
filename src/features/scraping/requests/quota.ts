import { Injectable } from '@nestjs/common';
import { Settings } from '../../../platform/config/settings.js';
import { type RateLimit, RateLimits } from '../../../platform/http/rate-limits.js';
import { JobQueue } from '../../../platform/jobs/job-queue.js';
import { TooMany } from '../../../platform/primitives/problems.js';
import { KeyedLimiter } from '../../../platform/concurrency/keyed-limiter.js';
import { STAGE_NAMES } from '../tasks/task.contract.js';
import { TasksModel } from '../tasks/task.projection.js';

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
    private readonly jobs: JobQueue,
  ) {}

  /** For a task with a subject, which names no user, and so shows only as jobs in their share. Throws `TooMany`. */
  async checkShare(user: string): Promise<void> {
    if (!this.settings.RATE_LIMIT) return;
    const steps = { kind: { $in: ['scrape', ...STAGE_NAMES] }, group: user };
    if ((await this.jobs.rows.countDocuments(steps, { limit: MAX_UNFINISHED })) < MAX_UNFINISHED) return;
    throw new TooMany(
      `The limit is ${MAX_UNFINISHED} pages and stages that wait to be processed.`,
      RETRY_AFTER_SECONDS,
    );
  }

  /** Runs `start`, which begins `count` tasks, or throws `TooMany`. */
  async spend<Result>(user: string, count: number, start: () => Promise<Result>): Promise<Result> {
    if (!this.settings.RATE_LIMIT) return start();
    await this.limits.take(REQUESTS, user);
    return this.users.run(user, async () => {
      const model = await this.docs.model();
      const unfinished = await model.countDocuments({ user, status: { $in: ['pending', 'in_progress'] } });
      if (unfinished + count <= MAX_UNFINISHED) return start();
      const message = `The limit is ${MAX_UNFINISHED} unfinished tasks. You have ${unfinished}, and asked for ${count} more.`;
      throw new TooMany(message, RETRY_AFTER_SECONDS);
    });
  }
}
