import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { mongo } from 'mongoose';
import { logger } from '../config/logger.js';
import { Bell, pause } from '../kernel/bell.js';
import { Unavailable } from '../kernel/problems.js';
import { bulkWriter, isOutage } from '../mongo/mongo.js';

const LEASE_MS = 15_000;
const TICK_MS = 500;
const RETRY_MS = 2000;
const FAULT_RETRY_MS = 60_000;

export const NEVER = Infinity;

export interface Leased {
  _id: string | number;
  /** Rows of one group, such as a host's or a user's, get only part of the slots. */
  group: string;
  /** Epoch milliseconds. It is `NEVER` while the row is held, so a request to run it again survives the release. */
  dueAt: number;
  holder: string | null;
  leaseUntil: number;
  /** Counts the times that it was taken, so also the runs that a crash ended. */
  runs: number;
}

export const UNHELD = { holder: null, leaseUntil: 0, runs: 0 };

/** What becomes of a row after its work. */
export type Release<Row> = 'delete' | { dueAt: number; set?: Partial<Row> };

export interface LeaseQueueOptions<Row extends Leased> {
  rows: mongo.Collection<Row>;
  /** The rows that this queue serves. */
  scope: Partial<Row>;
  slots: number;
  slotsPerGroup: number;
  work(row: Row, signal: AbortSignal): Promise<Release<Row>>;
}

/** Shares rows of work among processes: each is run by one at a time, and taken over when its holder stops renewing. */
export class LeaseQueue<Row extends Leased> {
  private readonly rows: mongo.Collection<Leased>;
  private readonly write;
  private readonly held = new Map<Row, Promise<unknown>>();
  private readonly bell = new Bell();
  private readonly stopping = new AbortController();
  private loops: Promise<void>[] = [];

  constructor(private readonly options: LeaseQueueOptions<Row>) {
    this.rows = options.rows as unknown as mongo.Collection<Leased>;
    this.write = bulkWriter(this.rows);
    setMaxListeners(0, this.stopping.signal);
  }

  /** `alone` says that no other process exists, so that any lease is a dead one's. `mayServe` is asked before each claim. */
  async start(alone: boolean, mayServe: () => boolean): Promise<void> {
    const { signal } = this.stopping;
    const keys = Object.fromEntries(Object.keys(this.options.scope).map((field) => [field, 1]));
    await this.rows.createIndexes([{ key: { ...keys, dueAt: 1, group: 1 } }, { key: { leaseUntil: 1 } }]);
    if (alone) await this.reap(NEVER);
    this.loops = [
      this.repeat(
        () => this.renew(),
        () => pause(LEASE_MS / 5, signal),
      ),
      this.repeat(
        async () => (mayServe() ? this.claim() : undefined),
        () => this.bell.wait(TICK_MS, signal),
      ),
    ];
  }

  /** Says that a row may have fallen due. */
  wake(): void {
    this.bell.ring();
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await Promise.all(this.loops);
    await Promise.allSettled(this.held.values());
  }

  /** Runs one row now, due or not, after whoever holds it. A missing row is made from `initial`. */
  async runNow<Result>(
    initial: Omit<Row, keyof typeof UNHELD>,
    patienceMs: number,
    work: (row: Row, signal: AbortSignal) => Promise<[Release<Row>, Result]>,
  ): Promise<Result> {
    const { _id, ...fields } = initial as unknown as Leased;
    await this.rows.updateOne({ _id }, { $setOnInsert: { ...fields, ...UNHELD } }, { upsert: true });
    for (const began = Date.now(); Date.now() - began < patienceMs; await sleep(25)) {
      const free = { _id, leaseUntil: { $lt: Date.now() } };
      const row = (await this.rows.findOneAndUpdate(free, lease(randomUUID()), {
        returnDocument: 'after',
      })) as Row | null;
      if (row) return this.hold(row, work);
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
    const { scope, slots, slotsPerGroup } = this.options;
    const free = slots - this.held.size;
    if (free <= 0) return;
    const busy = new Map<string, number>();
    const admit = ({ group }: Leased): boolean =>
      busy.set(group, (busy.get(group) ?? 0) + 1) && (busy.get(group) ?? 0) <= slotsPerGroup;
    for (const row of this.held.keys()) admit(row);
    const full = [...busy].filter(([, count]) => count >= slotsPerGroup).map(([group]) => group);

    const due = { ...scope, dueAt: { $lte: Date.now() }, holder: null };
    const candidates = await this.rows
      .find({ ...due, group: { $nin: full } }, { sort: { dueAt: 1 }, limit: free, projection: { group: 1 } })
      .toArray();
    if (candidates.length === 0) return;
    const ids = { $in: candidates.filter(admit).map(({ _id }) => _id) };
    const holder = randomUUID();
    await this.rows.updateMany({ ...due, _id: ids }, lease(holder), { hint: '_id_' });
    for (const row of await this.rows.find<Row>({ _id: ids, holder }).toArray()) {
      this.hold(row, async (_, signal) => [await this.options.work(row, signal), null]).catch((err: unknown) => {
        if (!isOutage(err) && !this.stopping.signal.aborted) logger.error({ err, row: row._id }, 'Queued work failed');
      });
    }
    if (candidates.length === free) this.bell.ring();
  }

  private hold<Result>(
    row: Row,
    work: (row: Row, signal: AbortSignal) => Promise<[Release<Row>, Result]>,
  ): Promise<Result> {
    const { signal } = this.stopping;
    const run = async (): Promise<Result> => {
      let release: Release<Row> = { dueAt: NEVER };
      try {
        const outcome = await work(row, signal);
        release = outcome[0];
        return outcome[1];
      } catch (error) {
        // Neither an outage nor a shutdown is the row's fault, so neither counts as a run.
        const blameless = isOutage(error) || signal.aborted;
        const dueAt = Date.now() + (signal.aborted ? 0 : blameless ? RETRY_MS : FAULT_RETRY_MS);
        release = { dueAt, set: { runs: row.runs - Number(blameless) } as Partial<Row> };
        throw error;
      } finally {
        await this.release(row, release);
        this.held.delete(row);
        this.bell.ring();
      }
    };
    const running = run();
    this.held.set(row, running);
    return running;
  }

  /** If this write fails the lease runs out, and the row is run again. */
  private async release({ _id, holder }: Row, release: Release<Row>): Promise<void> {
    const filter = { _id, holder };
    const write =
      release === 'delete'
        ? { deleteOne: { filter } }
        : {
            updateOne: {
              filter,
              update: { $set: { ...release.set, holder: null, leaseUntil: 0 }, $min: { dueAt: release.dueAt } },
            },
          };
    await this.write(write).catch((err: unknown) => logger.debug({ err, row: _id }, 'A lease could not be released'));
  }

  private async renew(): Promise<void> {
    const update = { $set: { leaseUntil: Date.now() + LEASE_MS } };
    await this.write(
      ...[...this.held.keys()].map(({ _id, holder }) => ({ updateOne: { filter: { _id, holder }, update } })),
    );
    await this.reap(Date.now());
  }

  private async reap(before: number): Promise<void> {
    await this.rows.updateMany(
      { ...this.options.scope, leaseUntil: { $gt: 0, $lt: before } },
      { $set: { holder: null, leaseUntil: 0 }, $min: { dueAt: Date.now() } },
    );
  }
}

function lease(holder: string): mongo.UpdateFilter<Leased> {
  return { $set: { holder, leaseUntil: Date.now() + LEASE_MS, dueAt: NEVER }, $inc: { runs: 1 } };
}
