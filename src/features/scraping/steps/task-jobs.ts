import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Schema } from 'mongoose';
import type { Cause } from '../../../platform/event-log/event.js';
import { JobQueue } from '../../../platform/jobs/job-queue.js';
import { Mongo } from '../../../platform/mongo/mongo.js';
import { ALL_STAGE_NAMES } from '../stages/stages.js';
import type { ScrapeRequest } from '../tasks/task.events.js';
import { WEBHOOK } from '../webhooks/webhook.job.js';
import { hostResource } from '../../../platform/jobs/job.js';

/** Users who want an entry's task done. Each user has two queues, so that their sources do not delay what they wait for. */
export interface Requesters {
  users: string[];
  onDemand: boolean;
}

export interface DueJob {
  kind: string;
  round: number;
  cause: Cause;
}

interface TaskOwner {
  /** The task's id. */
  _id: string;
  /** The queue of its jobs: a user's id, alone or with `SOURCES`. */
  owner: string;
  at: Date;
}

const SOURCES = '/sources';
const CRAWLS = '/crawls';
/** The owner of work that an erased account had asked for. */
const NOBODY = 'nobody';
/** The ids of users' own tasks begin with `t`. */
const OF_AN_ENTRY = { 'payload.task': /^[^t]/ };

/** The user whose queue this is. The names of the anonymous queues are no account's. */
export function userOfQueue(owner: string): string {
  return owner.replace(/\/.*/, '');
}

/** A user's crawls share a queue of their own, so that the user's other tasks do not wait behind them. */
export function crawlQueueOf(user: string): string {
  return user + CRAWLS;
}

const schema = new Schema<TaskOwner>({
  _id: String,
  owner: { type: String, index: true },
  at: { type: Date, expires: '7d' },
});

/**
 * The jobs of tasks, and in whose queue they wait. An entry's task outlives accounts, so the log must not say who asked
 * for it: only MongoDB does. Without that row, the task's jobs go to the anonymous queue that its `share` names.
 */
@Injectable()
export class TaskJobs implements OnModuleInit {
  private readonly owners;

  constructor(
    mongo: Mongo,
    private readonly queue: JobQueue,
  ) {
    this.owners = mongo.model('task-owners', schema);
  }

  async onModuleInit(): Promise<void> {
    await this.owners.createIndexes();
  }

  async enqueue(request: ScrapeRequest, due: DueJob[]): Promise<void> {
    if (due.length === 0) return;
    const { task, user, share, url, webhook, draft, crawl } = request;
    const owner = user && crawl ? crawlQueueOf(user) : (user ?? (await this.ownerOf(task)) ?? share);
    const jobs = due.map(({ kind, round, cause }) => {
      const address = kind === 'scrape' && !draft ? url : kind === WEBHOOK ? webhook?.url : undefined;
      const resource = address && hostResource(owner, address);
      return { kind, key: `${task}:${round}`, owner, resource, payload: { task, round }, cause };
    });
    await this.queue.enqueue(jobs);
  }

  /** Puts an entry's task in the shortest queue of those who want it, so that nobody waits behind another's backlog. */
  async assign({ task, url }: ScrapeRequest, { users, onDemand }: Requesters, isUnderWay: boolean): Promise<void> {
    const current = isUnderWay ? await this.ownerOf(task) : undefined;
    const queues = new Set([...users.map((user) => (onDemand ? user : user + SOURCES)), ...(current ? [current] : [])]);
    // What a user asked for on demand counts towards their quota, even if their source wants it too.
    for (const queue of queues) queues.delete(queue + SOURCES);
    const owner = await this.shortest([...queues]);
    if (owner === undefined || owner === current) return;
    await this.owners.updateOne({ _id: task }, { owner, at: new Date() }, { upsert: true });
    if (!isUnderWay) return;
    await this.queue.rows.updateMany({ _id: jobIds([task], ALL_STAGE_NAMES) }, { group: owner });
    await this.queue.rows.updateMany(
      { _id: jobIds([task], ['scrape']) },
      { group: owner, lane: hostResource(owner, url) },
    );
  }

  /** How many unfinished tasks of entries the user has asked for on demand. */
  async countOnDemand(user: string): Promise<number> {
    return (await this.queue.rows.distinct('payload.task', { group: user, ...OF_AN_ENTRY })).length;
  }

  /** Drops the jobs of erased tasks, which would otherwise stay until they fall due. */
  async drop(tasks: string[]): Promise<void> {
    await this.owners.deleteMany({ _id: { $in: tasks } });
    await this.queue.rows.deleteMany({ _id: jobIds(tasks, ['scrape', ...ALL_STAGE_NAMES, WEBHOOK]) });
  }

  /** Drops the jobs of erased users' own tasks. Those of entries go on without an owner, as others may wait for them. */
  async forget(users: string[]): Promise<void> {
    const queues = { $in: users.flatMap((user) => [user, user + SOURCES, crawlQueueOf(user)]) };
    await this.owners.deleteMany({ owner: queues });
    await this.queue.rows.updateMany({ group: queues, ...OF_AN_ENTRY }, { group: NOBODY });
    await this.queue.rows.deleteMany({ group: queues, $nor: [OF_AN_ENTRY] });
  }

  private async ownerOf(task: string): Promise<string | undefined> {
    return (await this.owners.findById(task).lean())?.owner;
  }

  private async shortest(queues: string[]): Promise<string | undefined> {
    if (queues.length < 2) return queues[0];
    const counts = await this.queue.rows
      .aggregate<{ _id: string; count: number }>()
      .match({ group: { $in: queues } })
      .sortByCount('group');
    const busy = new Set(counts.map(({ _id }) => _id));
    return queues.find((queue) => !busy.has(queue)) ?? counts.at(-1)?._id;
  }
}

function jobIds(tasks: string[], kinds: readonly string[]): { $in: RegExp[] } {
  return { $in: tasks.flatMap((task) => kinds.map((kind) => new RegExp(`^${kind}:${task}:`))) };
}
