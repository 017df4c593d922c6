import { setTimeout as sleep } from 'node:timers/promises';
import type { Model } from 'mongoose';
import { logger } from '../telemetry/logger.js';
import { WakeSignal, pause } from '../concurrency/wake-signal.js';
import { Unavailable } from '../primitives/problems.js';
import { isOutage, UNSYNCED } from '../mongo/mongo.js';
import { type Leased, NEVER, type Release, UNHELD } from './leased.js';
import { Leases, RENEW_MS } from './leases.js';
import { type SlotLimits, SlotAllocation } from './slot-allocation.js';

const TICK_MS = 500;
const RETRY_MS = 2000;
const FAULT_RETRY_MS = 60_000;

export interface LeaseQueueOptions<Row extends Leased> extends SlotLimits {
  /** Its schema comes from `leasedSchema`. */
  rows: Model<Row>;
  /** The rows that this queue serves. */
  scope: Record<string, string>;
  slots: number;
  /** Finished work prompts a claim only when this many slots are free, so that a backlog is claimed and released in batches. */
  batch?: number;
  /** No other process exists, so any lease that is found at the start is a dead one's. */
  alone: boolean;
  work(row: Row, signal: AbortSignal): Promise<Release<Row>>;
}

/** Runs rows of work as they fall due: each in one process at a time, and in another when its holder stops renewing. */
export class LeaseQueue<Row extends Leased> {
  private readonly rows: Model<Leased>;
  private readonly leases: Leases;
  private readonly held = new Map<Row, AbortController>();
  /** The work of the held rows, and the releases that are still on their way to MongoDB. */
  private readonly running = new Set<Promise<unknown>>();
  private readonly wakeSignal = new WakeSignal();
  private readonly stopping = new AbortController();
  private loops: Promise<void>[] = [];
  /** The last claim may have left due rows, for want of slots. */
  private mayHaveBacklog = false;

  constructor(private readonly options: LeaseQueueOptions<Row>) {
    this.rows = options.rows as unknown as Model<Leased>;
    this.leases = new Leases(this.rows);
  }

  /** `mayServe` is asked before each claim. */
  async start(mayServe: () => boolean): Promise<void> {
    const { signal } = this.stopping;
    const { scope, alone } = this.options;
    await this.rows.createIndexes();
    if (alone) await this.leases.freeExpired(scope, NEVER);
    this.loops = [
      this.repeat(
        () => this.leases.correctFutureTimes(scope).then(() => this.leases.freeExpired(scope, Date.now())),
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
    maxWaitMs: number,
    work: (row: Row, signal: AbortSignal) => Promise<[Release<Row>, Result]>,
  ): Promise<Result> {
    const { _id, ...fields } = initial as unknown as Leased;
    await this.rows.updateOne({ _id }, { $setOnInsert: { ...fields, ...UNHELD } }, { upsert: true, ...UNSYNCED });
    for (const began = performance.now(); performance.now() - began < maxWaitMs; await sleep(25)) {
      const [row] = await this.leases.take([_id], this.leases.endedBefore(Date.now()));
      if (row) return this.hold(row as Row, work);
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
    const { scope, slots } = this.options;
    const free = slots - this.held.size;
    this.mayHaveBacklog = true;
    if (free <= 0) return;
    const allocation = new SlotAllocation(this.options, this.held.keys());
    const filter = { ...scope, dueAt: { $lte: Date.now() }, holder: null, ...allocation.withRoom() };
    const due = await this.rows.find(filter, { group: 1, lane: 1 }).sort({ dueAt: 1 }).limit(free).lean();
    const admitted = due.filter((row) => allocation.admit(row)).map(({ _id }) => _id);
    const isBatch = this.options.batch !== undefined && admitted.length > 1;
    for (const row of (await this.leases.take(admitted, filter)) as Row[]) {
      this.hold(row, async (_, signal) => [await this.options.work(row, signal), null], isBatch).catch(
        (err: unknown) => {
          if (!isOutage(err) && !this.stopping.signal.aborted)
            logger.error({ err, row: row._id }, 'Queued work failed');
        },
      );
    }
    this.mayHaveBacklog = due.length === free || allocation.isAnyFull;
    if (due.length === free) this.wakeIfRoom();
  }

  private wakeIfRoom(): void {
    const { slots, batch = 1 } = this.options;
    if (slots - this.held.size >= batch) this.wakeSignal.wake();
  }

  private hold<Result>(
    row: Row,
    work: (row: Row, signal: AbortSignal) => Promise<[Release<Row>, Result]>,
    releaseMayWait = false,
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
        if (this.mayHaveBacklog) this.wakeIfRoom();
        // A row that stays may be due again at once.
        if (await this.leases.release(row, release, releaseMayWait)) this.wakeIfRoom();
      }
    };
    const running = run();
    this.held.set(row, interrupt);
    this.running.add(running);
    return running.finally(() => this.running.delete(running));
  }
}
