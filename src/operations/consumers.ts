import { Injectable } from '@nestjs/common';
import { LogTail } from '../event-log/log-tail.js';
import { NotFound } from '../kernel/problems.js';
import { Checkpoints } from '../projections/checkpoints.js';
import type { Consumer } from '../projections/consumer.js';
import type { Progress } from '../projections/progress.js';
import { Projector } from '../projections/projector.js';
import type { ProjectionStatus } from './projection.contract.js';

/** How long a status waits for a batch that is gathering or on its way, which is no lag worth reporting. */
const SETTLE_MS = 100;

/** What the operator sees of projections and sagas, and can do to them. */
@Injectable()
export class Consumers {
  constructor(
    private readonly projector: Projector,
    private readonly checkpoints: Checkpoints,
    private readonly tail: LogTail,
  ) {}

  all(role: Consumer['role']): Progress[] {
    return this.projector.all.filter(({ consumer }) => consumer.role === role);
  }

  named(role: Consumer['role'], name: string): Progress {
    const all = this.all(role);
    const found = all.find(({ consumer }) => consumer.name === name);
    if (found) return found;
    const names = all.map(({ consumer }) => consumer.name).sort();
    throw new NotFound(`There is no ${role} of that name. There are: ${names.join(', ')}.`);
  }

  /** The lag is measured against what was committed when this was called. */
  async statuses(members: Progress[]): Promise<ProjectionStatus[]> {
    await this.tail.catchUp();
    const goals = members.map((progress) => ({ progress, wanted: progress.wanted }));
    await Promise.all(goals.map(({ progress, wanted }) => this.projector.reached(progress, wanted, SETTLE_MS)));
    await this.projector.refresh();
    return goals.map(({ progress, wanted }) => statusOf(progress, wanted, this.tail.position));
  }

  async rebuild(members: Progress[]): Promise<void> {
    await Promise.all(members.map(({ consumer }) => this.checkpoints.rebuild(consumer)));
    await this.projector.refresh();
  }
}

export function statusOf(progress: Progress, wanted: number, head: number): ProjectionStatus {
  const { consumer, checkpoint, applied, generation } = progress;
  // The row and this process's own follower each may be the first to tell of a flip.
  const [live, next] = [checkpoint?.live, checkpoint?.next];
  const coming = [next, live].find((state) => state && state.generation > generation && generation > 0);
  const stuck = (live?.generation === generation ? live.stuck : undefined) ?? coming?.stuck ?? null;
  return {
    name: consumer.name,
    state: stuck ? 'stuck' : coming ? 'rebuilding' : 'live',
    lag: Math.max(0, wanted - applied.value),
    generation: generation || (live?.generation ?? 1),
    version: consumer.version,
    rebuild: coming ? { generation: coming.generation, progress: Math.min(1, coming.position / (head || 1)) } : null,
    stuck,
  };
}
