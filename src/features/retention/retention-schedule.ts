import { randomUUID } from 'node:crypto';
import { type BeforeApplicationShutdown, Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { DAY_MS } from '../../platform/primitives/durations.js';
import { pause } from '../../platform/concurrency/wake-signal.js';
import { runsAlone, Settings } from '../../platform/config/settings.js';
import { Aggregates } from '../../platform/event-log/aggregates/aggregates.js';
import { ownCause } from '../../platform/event-log/event.js';
import { isOutage } from '../../platform/mongo/mongo.js';
import { isRecent } from '../../platform/primitives/recent.js';
import { Projector } from '../../platform/projections/runner/projector.js';
import { logger } from '../../platform/telemetry/logger.js';
import { RetentionRuns } from './retention-runs.js';
import { RETENTION_STREAM } from './retention.events.js';
import { limitOf, retentionAggregate, startIfDue } from './retention.js';
import { RetentionSaga } from './retention.saga.js';

const TICK_MS = 2000;
/** How long a run is left to the process that began it, and how long one that failed waits. */
const RESUME_AFTER_MS = 10 * 60_000;

/** Starts the runs that `RETENTION_DAYS` asks for, and finishes any that was cut short. The saga's leader does this. */
@Injectable()
export class RetentionSchedule implements OnApplicationBootstrap, BeforeApplicationShutdown {
  private readonly stopping = new AbortController();
  private readonly startedAt = Date.now();
  private running?: Promise<void>;

  constructor(
    private readonly settings: Settings,
    private readonly runs: RetentionRuns,
    private readonly saga: RetentionSaga,
    private readonly aggregates: Aggregates,
    private readonly projector: Projector,
  ) {}

  onApplicationBootstrap(): void {
    this.running = this.loop(this.stopping.signal);
  }

  async beforeApplicationShutdown(): Promise<void> {
    this.stopping.abort();
    await Promise.all([this.runs.stop(), this.running]);
  }

  private async loop(signal: AbortSignal): Promise<void> {
    let ownRun = false;
    for (await pause(TICK_MS, signal); !signal.aborted; await pause(TICK_MS, signal)) {
      if (!this.projector.progressOf(this.saga).leading || this.runs.busy) continue;
      try {
        ownRun = (await this.startIfDue()) || ownRun;
        await this.finish(ownRun);
        ownRun = false;
      } catch (err) {
        logger[isOutage(err) ? 'debug' : 'error']({ err }, 'Pruning old entries failed; trying again later');
        if (!isOutage(err)) await pause(RESUME_AFTER_MS, signal);
      }
    }
  }

  private async startIfDue(): Promise<boolean> {
    const { RETENTION_DAYS: days } = this.settings;
    if (days === undefined) return false;
    const { events } = await this.aggregates.decide(
      retentionAggregate,
      RETENTION_STREAM,
      ownCause(randomUUID()),
      (state) => startIfDue(state, days, Date.now()),
    );
    const [started] = events;
    const daysBehind = started
      ? Math.floor((Date.now() - Date.parse(started.data.discoveredBefore)) / DAY_MS - days)
      : 0;
    if (daysBehind > 0) {
      const advice = `If the date is right, \`feedlog prune --older-than-days ${days}\` catches up at once`;
      logger.warn(
        { daysBehind },
        `The clock has jumped ahead, or Feedlog was stopped, so retention is behind. ${advice}`,
      );
    }
    return started !== undefined;
  }

  private async finish(ownRun: boolean): Promise<void> {
    const run = await this.aggregates.read(retentionAggregate, RETENTION_STREAM, ({ unfinished }) => unfinished);
    if (!run) return;
    const isAbandoned =
      !isRecent(run.startedAt, RESUME_AFTER_MS) || (runsAlone(this.settings) && run.startedAt < this.startedAt);
    const limit = limitOf(run, this.settings.RETENTION_DAYS, Date.now());
    if (limit && (ownRun || isAbandoned)) await this.runs.run(ownCause(randomUUID()), limit);
  }
}
