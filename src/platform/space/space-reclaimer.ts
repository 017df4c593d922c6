import { type BeforeApplicationShutdown, Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { pause } from '../concurrency/wake-signal.js';
import { Settings } from '../config/settings.js';
import { EventLog } from '../event-log/event-log.js';
import { isOutage } from '../mongo/mongo.js';
import { messageOf } from '../primitives/problems.js';
import { logger } from '../telemetry/logger.js';

const CHECK_EVERY_MS = 5000;
/** An attempt may have been costly, such as a copy that filled the disk. */
const RETRY_FAILURE_MS = 3_600_000;

/** Runs, in the background, the work that gives back the disk space of removed data. */
@Injectable()
export class SpaceReclaimer implements OnApplicationBootstrap, BeforeApplicationShutdown {
  private readonly stopping = new AbortController();
  private readonly loops: Promise<void>[] = [];

  constructor(
    private readonly settings: Settings,
    private readonly log: EventLog,
  ) {}

  onApplicationBootstrap(): void {
    if (!this.settings.ROLES.includes('worker')) return;
    this.loops.push(this.repeat('the event log', (signal) => this.log.reclaimSpace(signal)));
  }

  async beforeApplicationShutdown(): Promise<void> {
    this.stopping.abort();
    await Promise.all(this.loops);
  }

  private async repeat(store: string, reclaimIfDue: (signal: AbortSignal) => Promise<void>): Promise<void> {
    const { signal } = this.stopping;
    for (await pause(CHECK_EVERY_MS, signal); !signal.aborted; await pause(CHECK_EVERY_MS, signal)) {
      try {
        await reclaimIfDue(signal);
      } catch (error) {
        if (isOutage(error) || signal.aborted) continue;
        logger.error(`Freeing space in ${store} failed, and is tried again in an hour. ${messageOf(error)}`);
        await pause(RETRY_FAILURE_MS, signal);
      }
    }
  }
}
