import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { runsAlone, Settings } from '../../config/settings.js';
import type { Position } from '../../event-log/event-log.js';
import { Mongo, UNSYNCED } from '../../mongo/mongo.js';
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
  /** New whenever the row is made, which tells a process that MongoDB was wiped under it. */
  born: string;
  live: Generation;
  next: Generation | null;
  /** The highest generation given out. */
  latest: number;
  /** Raised to make the leader try a stuck event again. */
  retries: number;
  leader: string | null;
  leaseUntil: Date;
}

export function checkpointId({ name, copy }: Consumer): string {
  return copy ? `${name}@${copy}` : name;
}

/** Each consumer's progress and leader. Every write of a leader names it, so one that was replaced changes nothing. */
@Injectable()
export class Checkpoints {
  readonly self: string;
  readonly alone: boolean;
  private leaseEnds = 0;
  private readonly rows;

  constructor(mongo: Mongo, settings: Settings) {
    this.rows = mongo.collection<Checkpoint>('checkpoints');
    this.alone = runsAlone(settings);
    this.self = randomUUID();
  }

  /** False once this process's leases may have run out, as after a freeze. It must then apply nothing more. */
  get leased(): boolean {
    return this.alone || Date.now() < this.leaseEnds;
  }

  all(): Promise<Checkpoint[]> {
    return this.rows.find().toArray();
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

  /** Renews this process's leases and takes those that ran out, by MongoDB's clock, or that no other could hold. */
  async lead(consumers: Consumer[]): Promise<void> {
    const began = Date.now();
    const mine = consumers.filter(({ copy }) => this.alone || copy).map(checkpointId);
    await this.rows.updateMany(
      {
        _id: { $in: consumers.map(checkpointId) },
        $or: [{ leader: this.self }, { _id: { $in: mine } }, { $expr: { $lt: ['$leaseUntil', '$$NOW'] } }],
      },
      [{ $set: { leader: this.self, leaseUntil: { $add: ['$$NOW', LEASE_MS] } } }],
    );
    this.leaseEnds = began + LEASE_MS;
  }

  async resign(): Promise<void> {
    await this.rows.updateMany({ leader: this.self }, { $set: { leader: null, leaseUntil: new Date(0) } });
  }

  /** False when this process no longer leads that generation. */
  async save(id: string, slot: Slot, state: Generation): Promise<boolean> {
    const filter = { _id: id, leader: this.self, [`${slot}.generation`]: state.generation };
    return (await this.rows.updateOne(filter, { $set: { [slot]: state } }, UNSYNCED)).matchedCount === 1;
  }

  /** Makes a rebuilt generation the live one, unless that would take answers backwards. */
  async flip(id: string, next: Generation): Promise<boolean> {
    const filter = {
      _id: id,
      leader: this.self,
      'next.generation': next.generation,
      'live.position': { $lte: next.position },
    };
    return (await this.rows.updateOne(filter, { $set: { live: next, next: null } })).matchedCount === 1;
  }

  /** Asks for a new generation beside the live one, on every copy. A rebuild under way goes on. */
  async rebuild({ name, version }: Consumer): Promise<void> {
    await this.rows.updateMany({ name, next: null }, [{ $set: { next: fromScratch(version), latest: NEXT } }]);
  }

  /** Puts an empty generation in place of one whose documents this version cannot read. */
  async upgrade(consumer: Consumer): Promise<void> {
    await this.rows.updateOne({ _id: checkpointId(consumer), leader: this.self }, [
      { $set: { live: fromScratch(consumer.version), next: null, latest: NEXT } },
    ]);
  }

  async cancelRebuild({ name }: Consumer): Promise<void> {
    await this.rows.updateMany({ name }, { $set: { next: null } });
  }

  async retry({ name }: Consumer): Promise<void> {
    await this.rows.updateMany({ name }, { $inc: { retries: 1 } });
  }
}

const NEXT = { $add: ['$latest', 1] };

function fromScratch(version: number): object {
  return { generation: NEXT, version, position: 0 };
}
