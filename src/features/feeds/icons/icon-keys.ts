import { createHmac, timingSafeEqual } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { LogIdentity } from '../../../platform/event-log/log-identity.js';

const SIGNATURE_LENGTH = 22;
const KEY = new RegExp(`^([1-9]\\d{0,14})-[\\w-]{${SIGNATURE_LENGTH}}$`);

/**
 * Apps load icons without a token, so an icon's key is signed: nobody can count through the feeds, or test for a known site.
 * The secret is the log's id, which all nodes share, and of which a user only ever sees the first characters.
 */
@Injectable()
export class IconKeys {
  /** Signing a thousand keys would double the cost of a list of sources. */
  private readonly keys = new LRUCache<number, string>({ max: 50_000, memoMethod: (feed) => this.sign(feed) });

  constructor(private readonly identity: LogIdentity) {}

  keyOf(feed: number): string {
    return this.keys.memo(feed);
  }

  private sign(feed: number): string {
    const signature = createHmac('sha256', this.identity.id).update(`icon ${feed}`).digest('base64url');
    return `${feed}-${signature.slice(0, SIGNATURE_LENGTH)}`;
  }

  feedOf(key: string): number | undefined {
    const feed = Number(KEY.exec(key)?.[1]);
    return feed && timingSafeEqual(Buffer.from(key), Buffer.from(this.sign(feed))) ? feed : undefined;
  }
}
