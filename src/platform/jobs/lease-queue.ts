import { setTimeout as sleep } from 'node:timers/promises';
import type { mongo } from 'mongoose';
import { logger } from '../telemetry/logger.js';
import { WakeSignal, pause } from '../concurrency/wake-signal.js';
import { Unavailable } from '../primitives/problems.js';
import { PositionWaiter } from '../concurrency/position-waiter.js';
import { isOutage, UNSYNCED } from '../mongo/mongo.js';
import { type Leased, NEVER, type Release, UNHELD } from './leased.js';
import { type Leases, RENEW_MS } from './leases.js';
import { OwnLeases } from './own-leases.js';
import { type SlotLimits, SlotAllocation } from './slot-allocation.js';
import { StoredLeases } from './stored-leases.js';

const TICK_MS = 500;
const RETRY_MS = 2000;
const FAULT_RETRY_MS = 60_000;

export interface LeaseQueueOptions<Row extends Leased> extends SlotLimits {
  rows: mongo.Collection<Row>;
  /** The rows that this queue serves. */
  scope: Partial<Row>;
  slots: number;
  /** How long a busy queue lets its claims, and its releases, gather: each costs much the same whatever its size. */
  gatherMs: number;
  /** No other process exists, so any lease that is found at the start is a dead one's. */
  alone: boolean;
  /** Whether `runs` must count the runs that a crash ended, which takes a stored lease also in a process that is alone. */
  countsCrashes: boolean;
  work(row: Row, signal: AbortSignal): Promise<Release<Row>>;
}

/** SlotAllocation rows of work among processes: each is run by one at a time, and taken over when its holder stops renewing. */
export class LeaseQueue<Row extends Leased> {
  private readonly rows: mongo.Collection<Leased>;
  private readonly leases: Leases;
  private readonly held = new Map<Row, AbortController>();
  /** The work of the held rows, and the releases that are still on their way to MongoDB. */
  private readonly running = new Set<Promise<unknown>>();
  private readonly free = new PositionWaiter();
  private readonly wakeSignal = new WakeSignal();
  private readonly stopping = new AbortController();
  private gathering?: Promise<void>;
  private loops: Promise<void>[] = [];

  constructor(private readonly options: LeaseQueueOptions<Row>) {
    this.rows = options.rows as unknown as mongo.Collection<Leased>;
    this.leases = options.alone && !options.countsCrashes ? new OwnLeases(this.rows) : new StoredLeases(this.rows);
  }

  /** `mayServe` is asked before each claim. */
  async start(mayServe: () => boolean): Promise<void> {
    const { signal } = this.stopping;
    const { scope, alone } = this.options;
    const keys = Object.fromEntries(Object.keys(scope).map((field) => [field, 1]));
    await this.rows.createIndexes([
      { key: { ...keys, dueAt: 1, group: 1, lane: 1 } },
      { key: { leaseUntil: 1 }, partialFilterExpression: { leaseUntil: { $gt: 0 } } },
    ]);
    if (alone) await this.leases.reap(scope, NEVER);
    this.loops = [
      this.repeat(
        () => this.leases.reap(scope, Date.now()),
        () => pause(RENEW_MS, signal),
      ),
      this.repeat(
        async () => (mayServe() ? this.claim() : undefined),
        () => this.wakeSignal.wait(TICK_MS, signal),
      ),
    ];
  }

  /** Says that a row may have fallen due. */
  wake(): void {
    this.wakeSignal.wake();
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await Promise.all(this.loops);
    for (const interrupt of this.held.values()) interrupt.abort();
    await Promise.allSettled(this.running);
    this.leases.close();
  }

  /** Runs one row now, due or not, after whoever holds it. A missing row is made from `initial`. */
  async runNow<Result>(
    initial: Omit<Row, keyof typeof UNHELD>,
    patienceMs: number,
    work: (row: Row, signal: AbortSignal) => Promise<[Release<Row>, Result]>,
  ): Promise<Result> {
    const { _id, ...fields } = initial as unknown as Leased;
    await this.rows.updateOne({ _id }, { $setOnInsert: { ...fields, ...UNHELD } }, { upsert: true, ...UNSYNCED });
    for (const began = Date.now(); Date.now() - began < patienceMs; await sleep(25)) {
      const row = await this.leases.takeIfFree(_id);
      if (row) return this.hold(row as Row, work, false);
    }
    throw new Unavailable('The same work is still under way for another request.');
  }

  private async repeat(step: () => Promise<void>, wait: () => Promise<void>): Promise<void> {
    while (!this.stopping.signal.aborted) {
      await step().catch((err: unknown) =>
        logger[isOutage(err) ? 'debug' : 'error']({ err }, 'A work queue could not be read'),
      );
      await wait();
    }
  }

  private async claim(): Promise<void> {
    const { scope, slots, gatherMs } = this.options;
    this.free.set(slots - this.held.size);
    await this.free.reached(slots / 2, gatherMs);
    const free = slots - this.held.size;
    if (free <= 0) return;
    const shares = new SlotAllocation(this.options, this.held.keys());
    const filter = { ...scope, dueAt: { $lte: Date.now() }, holder: null, ...shares.withRoom() };
    const { taken, found } = await this.leases.takeDue({ filter, limit: free, admit: (row) => shares.admit(row) });
    for (const row of taken as Row[]) {
      this.hold(row, async (_, signal) => [await this.options.work(row, signal), null], true).catch((err: unknown) => {
        if (!isOutage(err) && !this.stopping.signal.aborted) logger.error({ err, row: row._id }, 'Queued work failed');
      });
    }
    if (found === free) this.wakeSignal.wake();
  }

  private gathered(): Promise<void> {
    return (this.gathering ??= sleep(this.options.gatherMs).then(() => (this.gathering = undefined)));
  }

  private hold<Result>(
    row: Row,
    work: (row: Row, signal: AbortSignal) => Promise<[Release<Row>, Result]>,
    mayGather: boolean,
  ): Promise<Result> {
    const interrupt = this.leases.keep(row);
    const { signal } = interrupt;
    if (this.stopping.signal.aborted) interrupt.abort();
    const run = async (): Promise<Result> => {
      let release: Release<Row> = { dueAt: NEVER };
      try {
        const outcome = await work(row, signal);
        release = outcome[0];
        return outcome[1];
      } catch (error) {
        // Neither an outage nor an interruption is the row's fault, so neither counts as a run.
        const blameless = isOutage(error) || signal.aborted;
        const dueAt = Date.now() + (signal.aborted ? 0 : blameless ? RETRY_MS : FAULT_RETRY_MS);
        release = { dueAt, set: { runs: row.runs - Number(blameless) } as Partial<Row> };
        throw error;
      } finally {
        this.held.delete(row);
        this.free.set(this.options.slots - this.held.size);
        this.wakeSignal.wake();
        if (mayGather && this.held.size >= this.options.slots / 2) await this.gathered();
        await this.leases.release(row, release);
        // The row may be due again at once.
        this.wakeSignal.wake();
      }
    };
    const running = run();
    this.held.set(row, interrupt);
    this.running.add(running);
    return running.finally(() => this.running.delete(running));
  }
}
