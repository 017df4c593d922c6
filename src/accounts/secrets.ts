import { randomBytes } from 'node:crypto';
import argon2 from 'argon2';
import pLimit from 'p-limit';
import { sha256 } from '../kernel/ids.js';
import { Unavailable } from '../kernel/problems.js';

/** OWASP's first recommendation for argon2id. */
const COST = { memoryCost: 19 * 1024, timeCost: 2, parallelism: 1 };
const MAX_WAITING = 200;

/** Hashing shares libuv's four threads with DNS and decompression, so it may take only two. */
const turn = pLimit(2);

function inTurn<T>(task: () => Promise<T>): Promise<T> {
  if (turn.pendingCount >= MAX_WAITING) throw new Unavailable('Too many passwords are waiting to be checked.');
  return turn(task);
}

export function hashPassword(password: string): Promise<string> {
  return inTurn(() => argon2.hash(password.normalize('NFKC'), COST));
}

/** Takes as long without a hash, so that timing does not tell which names exist. */
export async function checkPassword(hash: string | undefined, password: string): Promise<boolean> {
  if (hash) return inTurn(() => argon2.verify(hash, password.normalize('NFKC')));
  await hashPassword(password);
  return false;
}

/** A token begins with its user's id, so that checking it needs only that user's account. */
export function newToken(user: string): { token: string; hash: string } {
  const token = `${user}_${randomBytes(24).toString('hex')}`;
  return { token, hash: sha256(token) };
}

export function userOfToken(token: string): string | undefined {
  return /^(u[0-9a-f]{24})_/.exec(token)?.[1];
}
