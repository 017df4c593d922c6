import { Injectable } from '@nestjs/common';
import { type Model, Schema } from 'mongoose';
import { DAY_MS } from '../primitives/durations.js';
import { pause } from '../concurrency/wake-signal.js';
import { ERASURES_STREAM } from '../event-log/aggregates/erasures.js';
import { EventLog, NO_STREAM, type Position } from '../event-log/event-log.js';
import { EventStore } from '../event-log/event-store.js';
import { Mongo } from '../mongo/mongo.js';
import { isRecent } from '../primitives/recent.js';
import { Checkpoints } from '../projections/runner/checkpoints.js';
import type { ConsumerProgress } from '../projections/runner/consumer-progress.js';
import { Projector } from '../projections/runner/projector.js';
import { logger } from '../telemetry/logger.js';
import { deleteOldFiles, rewriteCollection } from './mongo-files.js';

/**
 * The wait after a removal, in which the sagas take the erased data out of the log, so that a rebuild does not write it
 * again.
 */
const SETTLE_MS = 10 * 60_000;
/** The pause after a purge is at least this many times as long as the purge. */
const REST_FACTOR = 50;
const POLL_MS = 1000;
/** A purge rebuilds the generations of read models, and snapshots are encrypted. Every other collection is working state. */
const NOT_WORKING_STATE = /_\d+$|^snapshots$/;

/** A point in the log, with the revision of the last erasure before it. */
interface Removals {
  position: Position;
  lastErasure: number;
}

interface Purge extends Removals {
  _id: 'latest';
  endedAt: number;
  tookMs: number;
  rewroteWork: boolean;
}

const schema = new Schema<Purge>({
  _id: String,
  position: Number,
  lastErasure: Number,
  endedAt: Number,
  tookMs: Number,
  rewroteWork: Boolean,
});

function purgesIn(mongo: Mongo): Model<Purge> {
  return mongo.model('purges', schema);
}

/**
 * Finishes the last purge. Working state is written all the time, and cannot be rebuilt beside the old files, so call this
 * before anything else uses the database.
 */
export async function rewriteWorkCollections(mongo: Mongo): Promise<void> {
  const purges = purgesIn(mongo);
  if (!(await purges.exists({ rewroteWork: false }))) return;
  for (const name of await mongo.collectionNames())
    if (!NOT_WORKING_STATE.test(name)) await rewriteCollection(mongo, name);
  await purges.updateOne({ _id: 'latest' }, { rewroteWork: true });
}

/**
 * Takes erased and pruned text out of the private mongod's files. mongod overwrites nothing that it deletes, and `compact`
 * leaves some of it. So every projection is rebuilt into new files while the old ones serve, and those are then dropped.
 */
@Injectable()
export class MongoPurge {
  private due?: Removals & { since: number };

  constructor(
    private readonly mongo: Mongo,
    private readonly log: EventLog,
    private readonly store: EventStore,
    private readonly projector: Projector,
    private readonly checkpoints: Checkpoints,
  ) {}

  async runIfDue(signal: AbortSignal): Promise<void> {
    const purges = purgesIn(this.mongo);
    if (!this.due) {
      const last = await purges.findById('latest').lean();
      if (last && isRecent(last.endedAt, Math.max(DAY_MS, REST_FACTOR * last.tookMs))) return;
      const removals = await this.removalsAfter(last ?? { position: 0, lastErasure: NO_STREAM });
      this.due = removals && { ...removals, since: Date.now() };
    }
    if (!this.due || isRecent(this.due.since, SETTLE_MS)) return;
    // A rebuild that is under way may have written the text already.
    if (this.projector.all.some(({ checkpoint }) => checkpoint?.next ?? checkpoint?.live.stuck)) return;

    const [{ position, lastErasure }, began] = [this.due, performance.now()];
    logger.info("Rebuilding the read models, to take removed data out of MongoDB's files");
    await this.rebuildAll(signal);
    await deleteOldFiles(this.mongo);
    const purge = { position, lastErasure, endedAt: Date.now(), tookMs: performance.now() - began, rewroteWork: false };
    await purges.updateOne({ _id: 'latest' }, purge, { upsert: true });
    this.due = undefined;
    logger.info("Removed data has left MongoDB's files");
  }

  /** Undefined if nothing has been erased or truncated since. */
  private async removalsAfter(purged: Removals): Promise<Removals | undefined> {
    const position = await this.log.head();
    let { lastErasure } = purged;
    for await (const { revision } of this.store.read(ERASURES_STREAM, lastErasure + 1)) lastErasure = revision;
    const any = lastErasure > purged.lastErasure || (await this.log.truncatedSince(purged.position)).size > 0;
    return any ? { position, lastErasure } : undefined;
  }

  private async rebuildAll(signal: AbortSignal): Promise<void> {
    const inMongo = this.projector.all.filter(
      ({ consumer }) => consumer.role === 'projection' && !consumer.localCopyId,
    );
    const old = new Map(inMongo.map((progress) => [progress, progress.generation]));
    for (const { consumer } of inMongo) await this.checkpoints.rebuild(consumer);
    for (;;) {
      await pause(POLL_MS, signal);
      signal.throwIfAborted();
      await this.projector.refresh();
      const names = await this.mongo.collectionNames();
      const left = [...old].filter(([{ consumer }, generation]) => names.includes(`${consumer.name}_${generation}`));
      if (left.length === 0) return;
      for (const [progress, generation] of left) assertRebuilding(progress, generation);
    }
  }
}

function assertRebuilding({ consumer, checkpoint }: ConsumerProgress, oldGeneration: number): void {
  if (checkpoint?.live.generation === oldGeneration && (!checkpoint.next || checkpoint.next.stuck))
    throw new Error(`The rebuild of ${consumer.name} is stuck or was cancelled.`);
}
