import type { Cause } from '../event-log/event.js';
import type { Leased } from './leased.js';
import { sha256 } from '../primitives/ids.js';

export interface Job<Payload = unknown> {
  kind: string;
  /** Names this piece of work within its kind. A key that is waiting is not queued again; one that is running runs once more. */
  key: string;
  /** Whose work it is, so that the slots are divided fairly. */
  owner: string;
  /** An opaque name for something that only `slotsPerResource` jobs may use at once. */
  resource?: string;
  /** Ids only: an erasure does not reach into a payload. */
  payload: Payload;
  cause: Cause;
}

export interface JobRow extends Leased {
  _id: string;
  kind: string;
  payload: unknown;
  cause: Cause;
  queuedAt: number;
  /** Out of attempts, and waiting for the operator. */
  parked: boolean;
  error: string | null;
}

export interface Attempt {
  owner: string;
  cause: Cause;
  /** Aborts when the process stops or loses the job's lease. Throw then, and the job is run again without losing an attempt. */
  signal: AbortSignal;
  /** From 1. After a crash in the last attempt it goes one further, and the handler should only record the failure. */
  number: number;
  /** A throw now parks the job, so a handler that can record its failure as an event does that instead. */
  last: boolean;
}

/** An error with `retryAfterMs` is not tried again sooner than that. */
export interface RetryHint {
  retryAfterMs?: number;
  /** The work was not begun, so this was no attempt. */
  postponed?: boolean;
}

/** Does one kind of slow work. A job may run twice, so `run` first checks its stream. Any provider of this class is run. */
export abstract class JobHandler<Payload> {
  abstract readonly kind: string;
  /** How many run at once in a process. The owners who have work running divide three quarters of them. */
  readonly slots: number = 8;
  readonly slotsPerResource: number = Infinity;
  /** The waits before the second attempt, the third, and so on. */
  readonly backOffMs: readonly number[] = [1000, 5000, 30_000];

  abstract run(payload: Payload, attempt: Attempt): Promise<void>;
}

/** A resource that stands for one owner's connections to one host, without naming the host. */
export function hostResource(owner: string, url: string): string {
  return sha256(`${owner} ${new URL(url).host}`).slice(0, 16);
}
