import type { IncomingHttpHeaders } from 'node:http';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { sha256 } from '../../platform/primitives/ids.js';

const REMEMBERED_SHARES = 10_000;

export interface Version {
  etag: string;
  /** In seconds. */
  modified: number;
}

/**
 * A list also changes when an entry leaves it, so its entries do not tell when it last did. That time is therefore when this
 * process first gave the present document.
 */
@Injectable()
export class Validators {
  private readonly latest = new LRUCache<string, Version>({ max: REMEMBERED_SHARES });

  of(share: string, document: string): Version {
    const etag = `"${sha256(document).slice(0, 32)}"`;
    const known = this.latest.get(share);
    if (known?.etag === etag) return known;
    // Two documents within one second must not have the same time.
    const version = { etag, modified: Math.max(Math.floor(Date.now() / 1000), (known?.modified ?? 0) + 1) };
    this.latest.set(share, version);
    return version;
  }
}

/** Only the exact time counts, since a later one may be another process's, for another document. */
export function isUnchanged(headers: IncomingHttpHeaders, { etag, modified }: Version): boolean {
  const tags = headers['if-none-match']?.split(',');
  if (tags) return tags.some((tag) => ['*', etag].includes(tag.trim().replace(/^W\//, '')));
  return Date.parse(headers['if-modified-since'] ?? '') === modified * 1000;
}
