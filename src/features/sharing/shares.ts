import { randomBytes, timingSafeEqual } from 'node:crypto';
import type { Aggregate } from '../../platform/event-log/aggregates/aggregate.js';
import { sha256 } from '../../platform/primitives/ids.js';
import { Conflict, NotFound } from '../../platform/primitives/problems.js';
import type { ShareDefinition, ShareEvent } from './share.events.js';

const MAX_SHARES = 200;

export interface StoredShare extends ShareDefinition {
  createdAt: string;
}

/** One user's shares, by id. */
export type Shares = Map<string, StoredShare>;

export const sharesAggregate: Aggregate<Shares, ShareEvent> = {
  initial: () => new Map(),
  evolve: (shares, { type, data, at }) => {
    if (type === 'ShareCreated') shares.set(data.id, { ...data, createdAt: at });
    else shares.delete(data.id);
    return shares;
  },
  snapshotVersion: 1,
};

export function createShare(shares: Shares, user: string, share: ShareDefinition): ShareEvent[] {
  if (shares.size >= MAX_SHARES) throw new Conflict(`An account has at most ${MAX_SHARES} shares.`);
  return [{ type: 'ShareCreated', data: { user, ...share } }];
}

export function revokeShare(shares: Shares, user: string, id: string): ShareEvent[] {
  if (!shares.has(id)) throw new NotFound('share: you have none with this id');
  return [{ type: 'ShareRevoked', data: { user, id } }];
}

/** A key begins with its user's id, so that finding its share needs only that user's stream. */
export function newKey(user: string): string {
  return `${user}-${randomBytes(24).toString('hex')}`;
}

export function userOfKey(key: string): string | undefined {
  return /^(u[0-9a-f]{24})-/.exec(key)?.[1];
}

export function shareWithKey(shares: Shares, key: string): StoredShare | undefined {
  const wanted = Buffer.from(sha256(key));
  return [...shares.values()].find((share) => timingSafeEqual(Buffer.from(sha256(share.key)), wanted));
}
