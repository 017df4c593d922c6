import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Schema } from 'mongoose';
import { Mongo } from '../../../platform/mongo/mongo.js';
import { logger } from '../../../platform/telemetry/logger.js';

const SAVE_EVERY_MS = 60_000;

const schema = new Schema<{ _id: string; user: string; at: string }>({ _id: String, user: String, at: String });

/** When each API key and each account was last used, to the minute. An event for each use would fill the log, so MongoDB alone has this. */
@Injectable()
export class LastUse {
  private readonly rows;
  private readonly recent = new LRUCache<string, string>({
    maxSize: 100_000,
    sizeCalculation: () => 1,
    ttl: SAVE_EVERY_MS,
  });

  constructor(mongo: Mongo) {
    this.rows = mongo.model('keyUsage', schema);
  }

  /** `key` is the id of a key, or of the user. The request neither waits for MongoDB nor fails with it. */
  record(user: string, key: string): void {
    if (this.recent.has(key)) return;
    const at = new Date().toISOString();
    this.recent.set(key, at);
    this.rows.replaceOne({ _id: key }, { user, at }, { upsert: true }).catch((err: unknown) => {
      logger.debug({ err, key }, 'A time of last use could not be saved');
    });
  }

  async lastUsedAt(key: string): Promise<string | null> {
    return this.recent.get(key) ?? (await this.rows.findById(key).lean())?.at ?? null;
  }

  async forget(users: string[]): Promise<void> {
    await this.rows.deleteMany({ user: { $in: users } });
  }
}
