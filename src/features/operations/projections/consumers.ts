import { Injectable } from '@nestjs/common';
import { statelessAggregate } from '../../../platform/event-log/aggregates/aggregate.js';
import { Aggregates } from '../../../platform/event-log/aggregates/aggregates.js';
import type { Cause } from '../../../platform/event-log/event.js';
import { LogTail } from '../../../platform/event-log/log-tail.js';
import { Conflict, NotFound } from '../../../platform/primitives/problems.js';
import { type Checkpoint, Checkpoints } from '../../../platform/projections/runner/checkpoints.js';
import type { Consumer } from '../../../platform/projections/runner/consumer.js';
import type { ConsumerProgress } from '../../../platform/projections/runner/consumer-progress.js';
import { type EventSkipped, skipsStream } from '../../../platform/projections/runner/projection.events.js';
import { Projector } from '../../../platform/projections/runner/projector.js';
import { OperatorActions } from '../admin/operator-actions.js';
import type { ProjectionStatus, Skip } from './projection.contract.js';

/** A status waits this long for a batch that is being written, so that normal work does not show as lag. */
const SETTLE_MS = 100;

const skips = statelessAggregate<EventSkipped>();

/** What the operator sees of projections and sagas, and can do to them. */
@Injectable()
export class Consumers {
  constructor(
    private readonly projector: Projector,
    private readonly checkpoints: Checkpoints,
    private readonly tail: LogTail,
    private readonly aggregates: Aggregates,
    private readonly actions: OperatorActions,
  ) {}

  all(role: Consumer['role']): ConsumerProgress[] {
    return this.projector.all.filter(({ consumer }) => consumer.role === role);
  }

  named(role: Consumer['role'], name: string): ConsumerProgress {
    const all = this.all(role);
    const found = all.find(({ consumer }) => consumer.name === name);
    if (found) return found;
    const names = all.map(({ consumer }) => consumer.name).sort();
    throw new NotFound(`There is no ${role} of that name. There are: ${names.join(', ')}.`);
  }

  /** The lag is measured against what was committed when this was called. */
  async statuses(members: ConsumerProgress[]): Promise<ProjectionStatus[]> {
    await this.tail.catchUp();
    const goals = members.map((progress) => ({ progress, wanted: progress.wanted }));
    await Promise.all(goals.map(({ progress, wanted }) => this.projector.reached(progress, wanted, SETTLE_MS)));
    await this.projector.refresh();
    return goals.map(({ progress, wanted }) => statusOf(progress, wanted, this.tail.position));
  }

  async rebuild(cause: Cause, members: ConsumerProgress[]): Promise<void> {
    const names = members.map(({ consumer }) => consumer.name);
    await this.actions.record(cause, 'rebuild', names);
    await Promise.all(members.map(({ consumer }) => this.checkpoints.rebuild(consumer)));
    await this.projector.refresh();
  }

  async cancelRebuild(cause: Cause, { consumer }: ConsumerProgress): Promise<void> {
    const rows = await this.rowsOf(consumer);
    if (!rows.some(({ next }) => next)) throw new Conflict(`${consumer.name} is not being rebuilt.`);
    if (rows.some(({ live }) => live.version !== consumer.version))
      throw new Conflict(`${consumer.name} is being upgraded, which cannot be cancelled.`);
    await this.actions.record(cause, 'cancel-rebuild', [consumer.name]);
    await this.checkpoints.cancelRebuild(consumer);
    await this.projector.refresh();
  }

  async retry(cause: Cause, { consumer }: ConsumerProgress): Promise<void> {
    await this.actions.record(cause, 'retry', [consumer.name]);
    await this.checkpoints.retry(consumer);
    await this.projector.refresh();
  }

  async skip(cause: Cause, progress: ConsumerProgress, { event, reason }: Skip): Promise<void> {
    const { name } = progress.consumer;
    const rows = await this.rowsOf(progress.consumer);
    if (!rows.some(({ live, next }) => live.stuck?.event === event || next?.stuck?.event === event))
      throw new Conflict(`event: ${name} is not stuck on this event.`);
    await this.aggregates.decide(skips, skipsStream(name), cause, (): EventSkipped[] => [
      { type: 'EventSkipped', data: { consumer: name, event, reason } },
    ]);
    await this.retry(cause, progress);
  }

  /** One row, or one for each node's copy. */
  private async rowsOf({ name }: Consumer): Promise<Checkpoint[]> {
    return (await this.checkpoints.all()).filter((row) => row.name === name);
  }
}

function statusOf(progress: ConsumerProgress, wanted: number, head: number): ProjectionStatus {
  const { consumer, checkpoint, applied, generation } = progress;
  // Either the stored checkpoint or this process's runner may be the first to show that a new generation went live.
  const [live, next] = [checkpoint?.live, checkpoint?.next];
  const coming = [next, live].find((state) => state && state.generation > generation && generation > 0);
  const stuck = (live?.generation === generation ? live.stuck : undefined) ?? coming?.stuck ?? null;
  return {
    name: consumer.name,
    state: stuck ? 'stuck' : coming ? 'rebuilding' : 'live',
    lag: Math.max(0, wanted - applied.value),
    generation: generation || (live?.generation ?? 1),
    version: consumer.version,
    rebuild: coming
      ? {
          generation: coming.generation,
          progress: Math.min(1, coming.position / (head || 1)),
          stuck: Boolean(coming.stuck),
        }
      : null,
    stuck,
  };
}
