import { createHmac, timingSafeEqual } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Settings } from '../../platform/config/settings.js';
import { LogIdentity } from '../../platform/event-log/log-identity.js';
import { sha256 } from '../../platform/primitives/ids.js';
import { isSigned, signatureOf } from '../../platform/primitives/signatures.js';
import type { Hub } from '../feeds/feed/feed.contract.js';

const HUB_SIGNATURE = /^(sha1|sha256|sha384|sha512)=([\da-f]+)$/i;

/**
 * Derives each subscription's id, callback and secret from the log's id. So every node knows them, none is stored, and
 * after the loss of MongoDB a hub sees a renewal and not a second subscription.
 */
@Injectable()
export class Callbacks {
  constructor(
    private readonly identity: LogIdentity,
    private readonly settings: Settings,
  ) {}

  idOf(feed: number, { url, topic }: Hub): string {
    return sha256(JSON.stringify([feed, url, topic, this.settings.PUBLIC_URL])).slice(0, 24);
  }

  urlOf(id: string): string {
    return `${this.settings.PUBLIC_URL}/websub/${id}-${signatureOf(this.identity.id, `websub callback ${id}`)}`;
  }

  /** The id in the last part of a callback's address, unless that is forged. */
  idIn(key: string): string | undefined {
    const [, id, signature = ''] = /^(\w+)-(.+)$/.exec(key) ?? [];
    return isSigned(this.identity.id, `websub callback ${id}`, signature) ? id : undefined;
  }

  secretOf(id: string): string {
    return signatureOf(this.identity.id, `websub secret ${id}`);
  }

  /** `header` is the delivery's `X-Hub-Signature`. */
  isFromHub(id: string, body: Buffer, header = ''): boolean {
    const [, algorithm, hex = ''] = HUB_SIGNATURE.exec(header) ?? [];
    if (!algorithm) return false;
    const [given, expected] = [Buffer.from(hex, 'hex'), createHmac(algorithm, this.secretOf(id)).update(body).digest()];
    return given.length === expected.length && timingSafeEqual(given, expected);
  }
}
