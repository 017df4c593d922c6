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
 * Deletes old tombstones from the read models. A tombstone only has to outlast the write that a replaced leader still had
 * under way.
 */
@Injectable()
export class Tombstones {
  private readonly sweeps = new Map<ConsumerProgress, Sweep>();

  constructor(
    private readonly projector: Projector,
    private readonly checkpoints: Checkpoints,
  ) {}

  /** In the read models that this process leads. */
  async deleteIfDue(): Promise<void> {
    for (const progress of this.projector.all) {
      const { consumer, generation, applied, leading } = progress;
      if (!leading || !(consumer instanceof ReadModel)) continue;
      const sweep = this.sweeps.get(progress);
      if (sweep?.generation !== generation || (sweep.done && !isRecent(sweep.since, DAY_MS))) {
        this.sweeps.set(progress, { generation, position: applied.value, since: Date.now(), done: false });
      } else if (!sweep.done && this.mayGo(sweep.since)) {
        await deleteIn(progress, sweep.position);
        sweep.done = true;
      }
    }
  }

  /** For a position that the log had reached at a time for which `mayGo` holds, even before this process started. */
  async deleteUpTo(position: Position): Promise<void> {
    for (const progress of this.projector.all) await deleteIn(progress, position);
  }

  /** Whether the tombstones that were written by this time are old enough. */
  mayGo(time: number): boolean {
    return !isRecent(time, this.checkpoints.alone ? HOUR_MS : DAY_MS);
  }
}

async function deleteIn({ consumer, generation, applied }: ConsumerProgress, upTo: Position): Promise<void> {
  if (!(consumer instanceof ReadModel) || generation === 0) return;
  await consumer.generation(generation).deleteMany({ gone: true, position: { $lte: Math.min(upTo, applied.value) } });
}
