import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { type Model, Schema } from 'mongoose';
import { runsAlone, Settings } from '../../config/settings.js';
import type { Position } from '../../event-log/event-log.js';
import { Mongo, UNSYNCED } from '../../mongo/mongo.js';
import { isRecent } from '../../primitives/recent.js';
import type { Consumer } from './consumer.js';

export const LEASE_MS = 10_000;

export interface Generation {
  generation: number;
  version: number;
  position: Position;
  stuck?: Stuck;
}

export interface Stuck {
  event: string;
  type: string;
  stream: string;
  revision: number;
  error: string;
  since: string;
}

/** `live` serves queries. `next` is a rebuild under way. */
export type Slot = 'live' | 'next';

export interface Checkpoint {
  _id: string;
  name: string;
  /** A random id of this row. A change tells a running process that MongoDB was wiped. */
  born: string;
  live: Generation;
  next: Generation | null;
  /** The highest generation number so far. */
  latest: number;
  /** Raised to make the leader try a stuck event again. */
  retries: number;
  leader: string | null;
  leaseUntil: Date;
}

const generationSchema = new Schema<Generation>(
  { generation: Number, version: Number, position: Number, stuck: Object },
  { _id: false },
);

const schema = new Schema<Checkpoint>({
  _id: String,
  name: String,
  born: String,
  live: generationSchema,
  next: generationSchema,
  latest: Number,
  retries: Number,
  leader: String,
  leaseUntil: Date,
});

export function checkpointModel(mongo: Mongo): Model<Checkpoint> {
  return mongo.model('checkpoints', schema);
}

export function checkpointId({ name, localCopyId }: Consumer): string {
  return localCopyId ? `${name}@${localCopyId}` : name;
}

/** Each consumer's progress and leader. A leader's writes are filtered by its id, so a replaced leader changes nothing. */
@Injectable()
export class Checkpoints {
  readonly self: string;
  readonly alone: boolean;
  private renewedAt = 0;
  private readonly rows;

  constructor(mongo: Mongo, settings: Settings) {
    this.rows = checkpointModel(mongo);
    this.alone = runsAlone(settings);
    this.self = randomUUID();
  }

  /** False once this process's leases may have run out, as after a freeze. It must then apply nothing more. */
  get leased(): boolean {
    return this.alone || isRecent(this.renewedAt, LEASE_MS);
  }

  all(): Promise<Checkpoint[]> {
    return this.rows.find().lean();
  }

  async create(consumer: Consumer): Promise<void> {
    const live = { generation: 1, version: consumer.version, position: 0 };
    const fresh = {
      name: consumer.name,
      born: randomUUID(),
      live,
      next: null,
      latest: 1,
      retries: 0,
      leader: null,
      leaseUntil: new Date(0),
    };
    await this.rows.updateOne({ _id: checkpointId(consumer) }, { $setOnInsert: fresh }, { upsert: true });
  }

  /** Renews this process's leases and takes those that have expired or that no other process could hold. */
  async lead(consumers: Consumer[]): Promise<void> {
    const began = Date.now();
    const uncontested = consumers.filter(({ localCopyId }) => this.alone || localCopyId).map(checkpointId);
    await this.rows.updateMany(
      {
        _id: { $in: consumers.map(checkpointId) },
        $or: [{ leader: this.self }, { _id: { $in: uncontested } }, { $expr: { $or: [EXPIRED, SET_BY_WRONG_CLOCK] } }],
      },
      [{ $set: { leader: this.self, leaseUntil: { $add: ['$$NOW', LEASE_MS] } } }],
    );
    this.renewedAt = began;
  }

  async resign(): Promise<void> {
    await this.rows.updateMany({ leader: this.self }, { $set: { leader: null, leaseUntil: new Date(0) } });
  }

  /** False when this process no longer leads that generation. */
  async save(id: string, slot: Slot, state: Generation): Promise<boolean> {
    const filter = { _id: id, leader: this.self, [`${slot}.generation`]: state.generation };
    return (await this.rows.updateOne(filter, { $set: { [slot]: state } }, UNSYNCED)).matchedCount === 1;
  }

  /** Makes a rebuilt generation the live one, unless it is behind the live one. */
  async promote(id: string, next: Generation): Promise<boolean> {
    const filter = {
      _id: id,
      leader: this.self,
      'next.generation': next.generation,
      'live.position': { $lte: next.position },
    };
    return (await this.rows.updateOne(filter, { $set: { live: next, next: null } })).matchedCount === 1;
  }

  /** Asks for a new generation beside the live one, for every node's copy. A rebuild under way continues. */
  async rebuild({ name, version }: Consumer): Promise<void> {
    await this.rows.updateMany({ name, next: null }, [
      { $set: { next: fromScratch(version), latest: NEXT_GENERATION } },
    ]);
  }

  /** Starts a generation of the current version: beside the live one if that can still serve, or else in its place. */
  async upgrade(consumer: Consumer, { live }: Checkpoint): Promise<void> {
    const empty = fromScratch(consumer.version);
    const slots = consumer.canRead(live.version) ? { next: empty } : { live: empty, next: null };
    await this.rows.updateOne({ _id: checkpointId(consumer), leader: this.self }, [
      { $set: { ...slots, latest: NEXT_GENERATION } },
    ]);
  }

  async cancelRebuild({ name }: Consumer): Promise<void> {
    await this.rows.updateMany({ name }, { $set: { next: null } });
  }

  async retry({ name }: Consumer): Promise<void> {
    await this.rows.updateMany({ name }, { $inc: { retries: 1 } });
  }
}

const EXPIRED = { $lt: ['$leaseUntil', '$$NOW'] };
/** No lease is this long, unless MongoDB's clock was ahead and has since been corrected. */
const SET_BY_WRONG_CLOCK = { $gt: ['$leaseUntil', { $add: ['$$NOW', 2 * LEASE_MS] }] };
const NEXT_GENERATION = { $add: ['$latest', 1] };

function fromScratch(version: number): object {
  return { generation: NEXT_GENERATION, version, position: 0 };
}
