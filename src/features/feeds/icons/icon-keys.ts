import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { LogIdentity } from '../../../platform/event-log/log-identity.js';
import { isSigned, SIGNATURE_LENGTH, signatureOf } from '../../../platform/primitives/signatures.js';

const KEY = new RegExp(`^([1-9]\\d{0,14})-([\\w-]{${SIGNATURE_LENGTH}})$`);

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
    return `${feed}-${signatureOf(this.identity.id, `icon ${feed}`)}`;
  }

  feedOf(key: string): number | undefined {
    const [, feed, signature = ''] = KEY.exec(key) ?? [];
    return isSigned(this.identity.id, `icon ${feed}`, signature) ? Number(feed) : undefined;
  }
}
