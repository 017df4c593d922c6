import { logger } from '../../telemetry/logger.js';
import { isRecent } from '../../primitives/recent.js';
import type { Checkpoint, Slot } from './checkpoints.js';
import { ConsumerRunner, type RunnerServices } from './consumer-runner.js';
import type { ConsumerProgress } from './consumer-progress.js';

/** How long a replaced generation is kept, for the queries of nodes that still use it. */
const RETIRED_MS = 20_000;
/** Stands for whatever generations an earlier leader, or a failed attempt, left behind. */
const UNKNOWN = 0;

/** Starts and stops one consumer's runners as its checkpoint says, and drops the generations that they replace. */
export class LeaderElection {
  private readonly running = new Map<string, ConsumerRunner>();
  /** When each generation was last in use. Each expires on its own, since erasures do not reach a replaced one. */
  private readonly lastUsed = new Map<number, number>();

  constructor(
    private readonly services: RunnerServices,
    private readonly progress: ConsumerProgress,
    private readonly onEnd: () => void,
  ) {}

  /** `row` is undefined when another process leads, or none. */
  update(row: Checkpoint | undefined): void {
    const wanted = new Map<string, () => ConsumerRunner>();
    for (const slot of ['live', 'next'] satisfies Slot[]) {
      const state = row?.[slot];
      if (state)
        wanted.set(
          `${slot} ${state.generation} ${row.retries} ${row.born}`,
          () => new ConsumerRunner(this.services, this.progress, slot, state),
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
    else this.lastUsed.clear();
  }

  async stop(): Promise<void> {
    await Promise.all([...this.running.values()].map((runner) => runner.stop()));
  }

  private prune(keep: number[], latest: number): void {
    const { lastUsed } = this;
    const now = Date.now();
    for (const generation of lastUsed.size > 0 ? keep : [UNKNOWN, ...keep]) lastUsed.set(generation, now);
    const expired = [...lastUsed].filter(([, time]) => !isRecent(time, RETIRED_MS));
    if (expired.length === 0) return;
    for (const [generation] of expired) lastUsed.delete(generation);
    // A rebuild may be asked for while this runs.
    this.progress.consumer.prune?.([...lastUsed.keys(), latest + 1]).catch((err: unknown) => {
      logger.warn({ err }, 'An old generation could not be dropped');
      lastUsed.set(UNKNOWN, Date.now());
    });
  }
}
