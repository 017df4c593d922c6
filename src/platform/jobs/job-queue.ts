import { type BeforeApplicationShutdown, Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { DiscoveryService } from '@nestjs/core';
import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { logger } from '../telemetry/logger.js';
import { jobSeconds } from '../telemetry/metrics.js';
import { runsAlone, Settings } from '../config/settings.js';
import { messageOf } from '../primitives/problems.js';
import { providersOf } from '../primitives/providers.js';
import { batchedBulkWrite, isOutage, Mongo } from '../mongo/mongo.js';
import { type Job, JobHandler, type JobRow, type RetryHint } from './job.js';
import { LeaseQueue } from './lease-queue.js';
import { leasedSchema, NEVER, type Release, UNHELD, woken } from './leased.js';

/** The owners who have work running divide this part of the slots, which leaves the rest for one who has just come. */
const OWNERS_FRACTION = 0.75;
const LONGEST_SPREAD_MS = 5 * 60_000;

const schema = leasedSchema<JobRow>(
  { _id: String, kind: String, payload: Object, cause: Object, queuedAt: Number, parked: Boolean, error: String },
  { kind: 1 },
);

/** Durable jobs in MongoDB, with back-off and parking. Sagas fill it, so it comes back from the log when it is lost. */
@Injectable()
export class JobQueue implements OnApplicationBootstrap, BeforeApplicationShutdown {
  readonly rows;
  private readonly write;
  private readonly queues = new Map<string, LeaseQueue<JobRow>>();

  constructor(
    mongo: Mongo,
    private readonly discovery: DiscoveryService,
    private readonly settings: Settings,
  ) {
    this.rows = mongo.model('jobs', schema);
    this.write = batchedBulkWrite(this.rows);
  }

  async onApplicationBootstrap(): Promise<void> {
    if (!this.settings.ROLES.includes('worker')) return;
    for (const handler of providersOf<JobHandler<unknown>>(this.discovery, JobHandler)) {
      const queue = new LeaseQueue<JobRow>({
        rows: this.rows,
        scope: { kind: handler.kind },
        slots: handler.slots,
        alone: runsAlone(this.settings),
        slotsPerGroup: (owners) => Math.max(1, Math.floor((handler.slots * OWNERS_FRACTION) / owners)),
        slotsPerResource: handler.slotsPerResource,
        work: (row, signal) => attempt(handler, row, signal),
      });
      this.queues.set(handler.kind, queue);
      await queue.start(() => true);
    }
  }

  async beforeApplicationShutdown(): Promise<void> {
    await Promise.all([...this.queues.values()].map((queue) => queue.stop()));
  }

  async enqueue(jobs: Job[]): Promise<void> {
    const queuedAt = Date.now();
    await this.write(
      ...jobs.flatMap(({ kind, key, owner, resource, payload, cause }) => {
        const row = {
          kind,
          group: owner,
          ...(resource ? { lane: resource } : {}),
          payload,
          cause,
          queuedAt,
          dueAt: queuedAt,
          scheduledAt: queuedAt,
          parked: false,
          error: null,
          ...UNHELD,
        };
        const _id = `${kind}:${key}`;
        return [
          // A run that is about to end may have missed what this job is queued for.
          { updateOne: { filter: { _id, holder: { $ne: null } }, update: woken(queuedAt) } },
          { updateOne: { filter: { _id }, update: { $setOnInsert: row }, upsert: true } },
        ];
      }),
    );
    for (const { kind } of jobs) this.queues.get(kind)?.wake();
  }

  /** Makes a waiting or parked job due now, with all its attempts. False if there is no such job, or it is running. */
  async retry(id: string): Promise<boolean> {
    const row = await this.rows
      .findOneAndUpdate(
        { _id: id, holder: null },
        { $set: { dueAt: Date.now(), scheduledAt: Date.now(), runs: 0, parked: false } },
      )
      .lean();
    if (row) this.queues.get(row.kind)?.wake();
    return row !== null;
  }
}

async function attempt(handler: JobHandler<unknown>, row: JobRow, signal: AbortSignal): Promise<Release<JobRow>> {
  const backOffMs = handler.backOffMs[row.runs - 1];
  const ended = jobSeconds.startTimer({ kind: row.kind });
  try {
    await handler.run(row.payload, {
      owner: row.group,
      cause: row.cause,
      signal,
      number: row.runs,
      last: backOffMs === undefined,
    });
    ended({ outcome: 'done' });
    return 'delete';
  } catch (err) {
    if (isOutage(err) || signal.aborted) throw err;
    ended({ outcome: backOffMs === undefined ? 'parked' : 'failed' });
    const error = messageOf(err);
    const { retryAfterMs = 0, postponed } = err as RetryHint;
    if (postponed) {
      // Jobs that wait for the same thing spread out as they age, or they would all come back at once.
      const spread = Math.random() * Math.min(Math.max(Date.now() - row.queuedAt, 0) / 2, LONGEST_SPREAD_MS);
      return { dueAt: Date.now() + retryAfterMs + spread, set: { error, runs: row.runs - 1 } };
    }
    if (backOffMs !== undefined) return { dueAt: Date.now() + Math.max(backOffMs, retryAfterMs), set: { error } };
    logger.error({ err, job: row._id }, 'A job ran out of attempts and is parked');
    return { dueAt: NEVER, set: { error, parked: true } };
  }
}

export class EnqueueJobs extends Command<void> {
  constructor(readonly jobs: Job[]) {
    super();
  }
}

@CommandHandler(EnqueueJobs)
export class EnqueueJobsHandler implements ICommandHandler<EnqueueJobs> {
  constructor(private readonly queue: JobQueue) {}

  execute({ jobs }: EnqueueJobs): Promise<void> {
    return this.queue.enqueue(jobs);
  }
}
