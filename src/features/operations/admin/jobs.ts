import { Injectable } from '@nestjs/common';
import type { QueryFilter } from 'mongoose';
import { JobQueue } from '../../../platform/jobs/job-queue.js';
import type { JobRow } from '../../../platform/jobs/job.js';
import { Conflict, NotFound } from '../../../platform/primitives/problems.js';
import type { JobsQuery, JobState, JobView } from './work.contract.js';

const IN_STATE: Record<JobState, QueryFilter<JobRow>> = {
  waiting: { holder: null, parked: false },
  running: { holder: { $ne: null } },
  parked: { holder: null, parked: true },
};

/** What the operator sees of the job queue. */
@Injectable()
export class Jobs {
  constructor(private readonly queue: JobQueue) {}

  /** In the order of their ids. */
  async list({ state, kind }: JobsQuery, after: string, limit: number): Promise<JobView[]> {
    const filter = { _id: { $gt: after }, ...(state && IN_STATE[state]), ...(kind && { kind }) };
    return (await this.queue.rows.find(filter).sort({ _id: 1 }).limit(limit).lean()).map(viewOf);
  }

  async counts(): Promise<{ kind: string; state: JobState; count: number }[]> {
    const groups = await this.queue.rows.aggregate<{
      _id: { kind: string; running: boolean; parked: boolean };
      count: number;
    }>([
      { $group: { _id: { kind: '$kind', running: { $toBool: '$holder' }, parked: '$parked' }, count: { $sum: 1 } } },
    ]);
    return groups.map(({ _id: { kind, running, parked }, count }) => ({
      kind,
      state: stateOf(running, parked),
      count,
    }));
  }

  async retry(id: string): Promise<void> {
    if (await this.queue.retry(id)) return;
    if (await this.queue.rows.exists({ _id: id })) throw new Conflict('This job is running.');
    throw new NotFound('There is no job with this id. One that has ended leaves the queue.');
  }
}

function stateOf(running: boolean, parked: boolean): JobState {
  return running ? 'running' : parked ? 'parked' : 'waiting';
}

function viewOf({ _id, kind, group, holder, parked, runs, queuedAt, dueAt, error, cause }: JobRow): JobView {
  const state = stateOf(holder !== null, parked);
  return {
    id: _id,
    kind,
    state,
    owner: group,
    attempts: runs,
    queuedAt: new Date(queuedAt).toISOString(),
    dueAt: state === 'waiting' ? new Date(dueAt).toJSON() : null,
    error,
    correlationId: cause.correlationId,
  };
}
