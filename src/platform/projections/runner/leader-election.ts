import { logger } from '../../telemetry/logger.js';
import type { Checkpoint, Slot } from './checkpoints.js';
import { ConsumerRunner } from './consumer-runner.js';
import type { ConsumerProgress } from './consumer-progress.js';

/** How long a replaced generation is kept, for the queries of nodes that have yet to hear of the flip. */
const RETIRED_MS = 20_000;
/** Stands for whatever generations an earlier leader, or a failed attempt, left behind. */
const UNKNOWN = 0;

/** Keeps the followers of one consumer in step with its checkpoint row. */
export class LeaderElection {
  private readonly running = new Map<string, ConsumerRunner>();
  /** Until when each generation's storage is kept. Each has its own time, since erasures no longer reach a replaced one. */
  private readonly keptUntil = new Map<number, number>();

  constructor(
    private readonly using: ConstructorParameters<typeof ConsumerRunner>[0],
    private readonly progress: ConsumerProgress,
    private readonly onEnd: () => void,
  ) {}

  /** `row` is undefined when another process leads, or none. */
  follow(row: Checkpoint | undefined): void {
    const wanted = new Map<string, () => ConsumerRunner>();
    for (const slot of ['live', 'next'] satisfies Slot[]) {
      const state = row?.[slot];
      if (state)
        wanted.set(
          `${slot} ${state.generation} ${row.retries} ${row.born}`,
          () => new ConsumerRunner(this.using, this.progress, slot, state),
        );
    }
    for (const [key, runner] of this.running) if (!wanted.has(key)) void runner.stop();
    for (const [key, start] of wanted) {
      const slot = key.slice(0, 4);
      if ([...this.running.keys()].some((other) => other.startsWith(slot))) continue;
      const runner = start();
      this.running.set(key, runner);
      void runner.ended.then(() => {
        this.running.delete(key);
        this.onEnd();
      });
    }
    this.progress.leading = row !== undefined;
    if (row) this.prune([row.live.generation, ...(row.next ? [row.next.generation] : [])], row.latest);
    else this.keptUntil.clear();
  }

  async stop(): Promise<void> {
    await Promise.all([...this.running.values()].map((runner) => runner.stop()));
  }

  private prune(keep: number[], latest: number): void {
    const { keptUntil } = this;
    const now = Date.now();
    for (const generation of keptUntil.size > 0 ? keep : [UNKNOWN, ...keep])
      keptUntil.set(generation, now + RETIRED_MS);
    const expired = [...keptUntil].filter(([, until]) => until <= now);
    if (expired.length === 0) return;
    for (const [generation] of expired) keptUntil.delete(generation);
    // A rebuild may be asked for while this runs.
    this.progress.consumer.prune?.([...keptUntil.keys(), latest + 1]).catch((err: unknown) => {
      logger.warn({ err }, 'An old generation could not be dropped');
      keptUntil.set(UNKNOWN, Date.now() + RETIRED_MS);
    });
  }
}
