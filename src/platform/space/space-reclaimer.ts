import { type BeforeApplicationShutdown, Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { pause } from '../concurrency/wake-signal.js';
import { Settings } from '../config/settings.js';
import { EventLog } from '../event-log/event-log.js';
import { isOutage, Mongo } from '../mongo/mongo.js';
import { messageOf } from '../primitives/problems.js';
import { logger } from '../telemetry/logger.js';
import { compactCollections } from './mongo-files.js';
import { MongoPurge } from './mongo-purge.js';
import { Tombstones } from './tombstones.js';

const CHECK_EVERY_MS = 5000;
/** mongod counts space as free only after a checkpoint, which it makes once a minute. */
const COMPACT_EVERY_MS = 60_000;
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
    private readonly mongo: Mongo,
    private readonly tombstones: Tombstones,
    private readonly purge: MongoPurge,
  ) {}

  onApplicationBootstrap(): void {
    if (!this.settings.ROLES.includes('worker')) return;
    this.loops.push(
      this.repeat('the event log', CHECK_EVERY_MS, (signal) => this.log.reclaimSpace(signal)),
      this.repeat('the read models', CHECK_EVERY_MS, () => this.tombstones.deleteIfDue()),
    );
    // The files of any other MongoDB are its operator's to look after.
    if (this.settings.MONGODB_URI) return;
    this.loops.push(
      this.repeat('MongoDB', COMPACT_EVERY_MS, (signal) => compactCollections(this.mongo, signal)),
      this.repeat("MongoDB's files", CHECK_EVERY_MS, (signal) => this.purge.runIfDue(signal)),
    );
  }

  async beforeApplicationShutdown(): Promise<void> {
    this.stopping.abort();
    await Promise.all(this.loops);
  }

  private async repeat(
    store: string,
    everyMs: number,
    reclaimIfDue: (signal: AbortSignal) => Promise<void>,
  ): Promise<void> {
    const { signal } = this.stopping;
    for (await pause(everyMs, signal); !signal.aborted; await pause(everyMs, signal)) {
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
