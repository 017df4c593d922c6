import { Injectable } from '@nestjs/common';
import { DAY_MS, HOUR_MS } from '../primitives/durations.js';
import type { Position } from '../event-log/event-log.js';
import { isRecent } from '../primitives/recent.js';
import { ReadModel } from '../projections/read-models/read-model.js';
import { Checkpoints } from '../projections/runner/checkpoints.js';
import type { ConsumerProgress } from '../projections/runner/consumer-progress.js';
import { Projector } from '../projections/runner/projector.js';

interface Sweep {
  generation: number;
  /** How far that generation had got at the time `since`. */
  position: Position;
  since: number;
  done: boolean;
}

/**
 * Deletes old tombstones from the read models that this process leads. A tombstone only has to outlast the write that a
 * replaced leader still had under way.
 */
@Injectable()
export class Tombstones {
  private readonly sweeps = new Map<ConsumerProgress, Sweep>();

  constructor(
    private readonly projector: Projector,
    private readonly checkpoints: Checkpoints,
  ) {}

  async deleteIfDue(): Promise<void> {
    const keptMs = this.checkpoints.alone ? HOUR_MS : DAY_MS;
    for (const progress of this.projector.all) {
      const { consumer, generation, applied, leading } = progress;
      if (!leading || !(consumer instanceof ReadModel)) continue;
      const sweep = this.sweeps.get(progress);
      if (sweep?.generation !== generation || (sweep.done && !isRecent(sweep.since, DAY_MS))) {
        this.sweeps.set(progress, { generation, position: applied.value, since: Date.now(), done: false });
      } else if (!sweep.done && !isRecent(sweep.since, keptMs)) {
        const position = { $lte: Math.min(sweep.position, applied.value) };
        await consumer.generation(generation).deleteMany({ gone: true, position });
        sweep.done = true;
      }
    }
  }
}
