import { randomBytes } from 'node:crypto';
import argon2 from 'argon2';
import pLimit from 'p-limit';
import type { RateLimit } from '../../../platform/http/rate-limits.js';
import { sha256 } from '../../../platform/primitives/ids.js';
import { Unavailable } from '../../../platform/primitives/problems.js';

/** One of OWASP's settings for argon2id. Under 32 MiB, glibc would keep the memory for good, in each thread that hashed. */
const COST = { memoryCost: 46 * 1024, timeCost: 1, parallelism: 1 };
const MAX_WAITING = 200;
const APP = 'app';

export const NEW_PASSWORDS: RateLimit = { what: 'sign-ups and password resets from one address', perMinute: 60 };

interface Secret {
  token: string;
  hash: string;
}

/** Hashing shares libuv's four threads with DNS and decompression, so it may take only two. */
const hashing = pLimit(2);

function queued<T>(task: () => Promise<T>): Promise<T> {
  if (hashing.pendingCount >= MAX_WAITING) throw new Unavailable('Too many passwords are waiting to be checked.');
  return hashing(task);
}

export function hashPassword(password: string): Promise<string> {
  return queued(() => argon2.hash(password.normalize('NFKC'), COST));
}

/** Takes as long without a hash, so that timing does not tell which names exist. */
export async function checkPassword(hash: string | undefined, password: string): Promise<boolean> {
  if (hash) return queued(() => argon2.verify(hash, password.normalize('NFKC')));
  await hashPassword(password);
  return false;
}

/** A token begins with its user's id, so that checking it needs only that user's account. */
function tokenOf(user: string, secret: string): Secret {
  const token = `${user}_${secret}`;
  return { token, hash: sha256(token) };
}

export function newToken(user: string): Secret {
  return tokenOf(user, randomBytes(24).toString('hex'));
}

/** Names a login in events. The token's hash itself is a secret. */
export function loginId(tokenHash: string): string {
  return `l${sha256(tokenHash).slice(0, 24)}`;
}

export function userOfToken(token: string): string | undefined {
  return /^(u[0-9a-f]{24})_/.exec(token)?.[1];
}

/**
 * The same token for as long as the password is unchanged. It is as slow to derive as the stored hash, so a copy of the log
 * gives neither the token nor a quicker way to guess the password.
 */
export async function appToken(user: string, password: string, storedHash: string): Promise<Secret> {
  const salt = Buffer.from(sha256(storedHash), 'hex');
  const setting = (name: string): number => Number(new RegExp(`[$,]${name}=(\\d+)`).exec(storedHash)?.[1]);
  const cost = { memoryCost: setting('m'), timeCost: setting('t'), parallelism: setting('p') };
  const secret = await queued(() => argon2.hash(password.normalize('NFKC'), { ...cost, salt, raw: true }));
  return tokenOf(user, APP + secret.toString('hex'));
}

export function isAppToken(token: string): boolean {
  return token.includes(`_${APP}`);
}
