import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Schema } from 'mongoose';
import { batched } from '../concurrency/batched.js';
import { Mongo } from '../mongo/mongo.js';
import { CLOCK_SKEW_MS } from '../primitives/clock-skew.js';
import { sha256 } from '../primitives/ids.js';
import type { ResponseHeaders } from '../outbound/outbound.js';
import { MAX_RETRY_AFTER_MS, retryAfterMs } from '../outbound/retry-after.js';

/** For a 429 that does not say how long to wait. */
const DEFAULT_PAUSE_MS = 60_000;

interface Pause {
  /** A hash of the host, since the row outlives the erasure of a private feed. */
  _id: string;
  until: Date;
  pausedAt?: Date;
}

const schema = new Schema<Pause>({ _id: String, until: { type: Date, expires: 0 }, pausedAt: Date });

/** The hosts that answered 429. Polls and scrapes on every node leave them alone until their pause ends. */
@Injectable()
export class HostPauses implements OnModuleInit {
  private readonly pauses;
  private readonly load = batched(async (wanted: readonly { _id: string }[]) => {
    const _id = { $in: [...new Set(wanted.map((each) => each._id))] };
    const found = await this.pauses.find({ _id, ...inForce(Date.now()) }).lean();
    const ends = new Map(found.map((pause) => [pause._id, pause.until.getTime()]));
    return wanted.map((each) => ends.get(each._id) ?? 0);
  });

  constructor(mongo: Mongo) {
    this.pauses = mongo.model('pauses', schema);
  }

  async onModuleInit(): Promise<void> {
    await this.pauses.createIndexes();
  }

  /** When the host's pause ends, in epoch milliseconds, or 0 if it is not paused. */
  pausedUntil(host: string): Promise<number> {
    return this.load({ _id: sha256(host) });
  }

  /** Pauses a host that answered 429 with these headers. A longer pause stays. */
  async pause(host: string, headers: ResponseHeaders): Promise<void> {
    const [_id, pausedAt] = [sha256(host), new Date()];
    const until = new Date(pausedAt.getTime() + (retryAfterMs(headers) ?? DEFAULT_PAUSE_MS));
    await this.pauses.deleteOne({ _id, $nor: [inForce(pausedAt.getTime())] });
    await this.pauses.updateOne({ _id }, { $max: { until, pausedAt } }, { upsert: true });
  }
}

/** A pause that begins in the future was stored by a clock that ran ahead, and is void. */
function inForce(now: number): Record<'until' | 'pausedAt', object> {
  return {
    until: { $gt: new Date(now), $lte: new Date(now + MAX_RETRY_AFTER_MS + CLOCK_SKEW_MS) },
    pausedAt: { $not: { $gt: new Date(now + CLOCK_SKEW_MS) } },
  };
}
