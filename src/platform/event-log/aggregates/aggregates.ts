import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Unavailable } from '../../primitives/problems.js';
import type { Aggregate, Decided, Decision } from './aggregate.js';
import { EventCodec } from '../event-codec.js';
import { MAX_APPEND_BYTES, type NewRecord, NO_STREAM, WrongRevision } from '../event-log.js';
import { EventStore } from '../event-store.js';
import { assertReadable, type Cause, type Erasure, type Event, ownCause, type Stamped } from '../event.js';
import { LogTail, TailBehind } from '../log-tail.js';
import { Snapshots } from './snapshots.js';

const SNAPSHOT_EVERY = 500;
const SNAPSHOT_BYTES_PER_COST = 200;
/** A stream shorter than this is read without asking for a snapshot. */
const SHORT_STREAM = 8;
const CACHE_BYTES = 48 * 1024 * 1024;
const ERASING_STREAMS = 20_000;
const CONFLICT_TIMEOUT_MS = 10_000;

interface LoadedStream<State> {
  state: State;
  revision: number;
  /** The highest revision that the tail has seen, which another process may have written. */
  seen: number;
  /** The `replayCost` of the events since the last snapshot. */
  unsaved: number;
}

interface Request<State, E extends Event, Result = unknown> {
  cause: Cause;
  decision: Decision<State, E, Result>;
  resolve(decided: Decided<Stamped<E>, Result>): void;
  reject(error: unknown): void;
}

/**
 * Runs decisions against streams. Each stream has a queue, and the decisions that wait in it share one append. After a
 * conflict the state is reloaded, and they run again. A call resolves once its events are durable and in this node's caches.
 */
@Injectable()
export class Aggregates {
  private readonly cache = new LRUCache<string, LoadedStream<unknown>>({ maxSize: CACHE_BYTES });
  /** Streams that are being erased. No event follows the erasure, so a state cached meanwhile would never be evicted. */
  private readonly erasing = new LRUCache<string, true>({ max: ERASING_STREAMS });
  private readonly activeStreams = new Map<string, { queue: unknown[]; loaded?: LoadedStream<unknown> }>();

  constructor(
    private readonly store: EventStore,
    private readonly tail: LogTail,
    private readonly snapshots: Snapshots,
    codec: EventCodec,
  ) {
    tail.listen((event) => {
      const loaded = this.activeStreams.get(event.stream)?.loaded ?? this.cache.peek(event.stream);
      if (loaded) loaded.seen = event.revision;
      if (codec.kinds[event.type]?.erases && !event.unreadable) {
        for (const stream of (event as Event as Erasure).data.streams) {
          this.erasing.set(stream, true);
          this.forget(stream);
        }
      }
    });
  }

  decide<State, E extends Event, Result = undefined>(
    aggregate: Aggregate<State, E>,
    stream: string,
    cause: Cause,
    decision: Decision<State, E, Result>,
  ): Promise<Decided<Stamped<E>, Result>> {
    return new Promise((resolve, reject) => {
      const request: Request<State, E, Result> = { cause, decision, resolve, reject };
      const running = this.activeStreams.get(stream);
      if (running) running.queue.push(request);
      else void this.drain(aggregate, stream, [request]);
    });
  }

  /** Reads a stream's committed state through `select`. Later events may change the result in place, and the caller must not. */
  async read<State, E extends Event, View>(
    aggregate: Aggregate<State, E>,
    stream: string,
    select: (state: State) => View,
  ): Promise<View> {
    const { result } = await this.decide(aggregate, stream, ownCause(stream), (state) => ({
      events: [],
      result: select(state),
    }));
    return result;
  }

  /** Starts a stream whose name is new, such as one with a random id, without first reading it. */
  async create<State, E extends Event>(
    aggregate: Aggregate<State, E>,
    stream: string,
    cause: Cause,
    events: NoInfer<E>[],
  ): Promise<void> {
    this.cache.set(stream, emptyStream(aggregate), { size: 1 });
    await this.decide(aggregate, stream, cause, () => events);
  }

  forget(stream: string): void {
    this.cache.delete(stream);
    delete this.activeStreams.get(stream)?.loaded;
  }

  private async drain<State, E extends Event>(
    aggregate: Aggregate<State, E>,
    stream: string,
    queue: Request<State, E>[],
  ): Promise<void> {
    const active = { queue, loaded: this.cache.get(stream) as LoadedStream<State> | undefined };
    this.activeStreams.set(stream, active);
    this.cache.delete(stream);
    let conflictsSince: number | undefined;
    while (queue.length > 0) {
      const batch = queue.splice(0);
      try {
        const cached = active.loaded;
        const loaded = (active.loaded ??= emptyStream(aggregate));
        if (!cached || loaded.seen > loaded.revision) await this.load(aggregate, stream, loaded);
        queue.unshift(...(await this.commit(aggregate, stream, loaded, batch, cached !== undefined)));
        conflictsSince = undefined;
      } catch (error) {
        // The state may hold events that were never committed.
        active.loaded = undefined;
        const waited = Date.now() - (conflictsSince ??= Date.now());
        if (error instanceof WrongRevision && waited < CONFLICT_TIMEOUT_MS) {
          queue.unshift(...batch);
          await sleep(Math.random() * Math.min(waited, 100));
        } else {
          const reason = error instanceof WrongRevision ? new Unavailable('Too many writes at once.') : error;
          for (const request of batch) request.reject(reason);
          conflictsSince = undefined;
        }
      }
    }
    this.activeStreams.delete(stream);
    if (!active.loaded || this.erasing.has(stream)) return;
    // A state that is larger than the cache would otherwise be loaded for every decision.
    const bytes = Math.min(aggregate.sizeOf?.(active.loaded.state) ?? 0, CACHE_BYTES / 8);
    this.cache.set(stream, active.loaded, { size: 1024 + Math.ceil(bytes) });
  }

  /** Decides and commits the requests that fit in one append, and returns the others. */
  private async commit<State, E extends Event>(
    aggregate: Aggregate<State, E>,
    stream: string,
    loaded: LoadedStream<State>,
    batch: Request<State, E>[],
    fromCache: boolean,
  ): Promise<Request<State, E>[]> {
    const expected = loaded.revision;
    const records: NewRecord[][] = [];
    const settlers: (() => void)[] = [];
    let bytes = 0;
    for (const request of batch) {
      let prepared, decided: Decided<E, unknown>;
      try {
        const outcome = request.decision(loaded.state);
        decided = Array.isArray(outcome) ? { events: outcome, result: undefined } : outcome;
        prepared = this.store.prepare(stream, loaded.revision, request.cause, decided.events);
      } catch (error) {
        settlers.push(() => request.reject(error));
        continue;
      }
      // A batch stays within one append: a conflict between two appends would run committed decisions again.
      if (settlers.length > 0 && bytes + prepared.bytes > MAX_APPEND_BYTES) break;
      const { events } = prepared;
      for (const event of events) loaded.state = aggregate.evolve(loaded.state, event);
      loaded.revision += prepared.records.length;
      bytes += prepared.bytes;
      records.push(prepared.records);
      settlers.push(() => request.resolve({ events, result: decided.result }));
    }

    if (bytes > 0) {
      const position = await this.store.append(stream, expected, records.flat());
      // The caches follow the tail, so until it has the events the caller would not see its own write.
      if (!(await this.tail.reached(position)))
        throw new TailBehind('The write may be saved: check before repeating it.');
      this.snapshotIfDue(aggregate, stream, loaded, replayCost(loaded.revision - expected, bytes));
    } else if (fromCache) {
      // No append checks the revision here, so ask the tail whether another process has changed the stream.
      await this.tail.catchUp();
      if (loaded.seen > loaded.revision) return batch;
    }
    for (const settle of settlers) settle();
    return batch.slice(settlers.length);
  }

  private async load<State, E extends Event>(
    aggregate: Aggregate<State, E>,
    stream: string,
    loaded: LoadedStream<State>,
  ): Promise<void> {
    const { snapshotVersion } = aggregate;
    const fold = async (limit?: number): Promise<boolean> => {
      const { events, last, more, truncated } = await this.store.readPage<E>(stream, loaded.revision, limit);
      // A truncated stream holds all that its state needs, and what was folded before the gap is out of date.
      if (truncated) loaded.state = aggregate.initial();
      for (const event of events) {
        assertReadable(event);
        loaded.state = aggregate.evolve(loaded.state, event);
        loaded.unsaved += replayCost(1, event.size);
      }
      loaded.revision = last;
      return more;
    };
    if (snapshotVersion && loaded.revision === NO_STREAM) {
      if (!(await fold(SHORT_STREAM))) return;
      const snapshot = await this.snapshots.load(stream, snapshotVersion);
      if (snapshot) Object.assign(loaded, snapshot, { unsaved: 0 });
    }
    while (await fold());
    this.snapshotIfDue(aggregate, stream, loaded, 0);
  }

  private snapshotIfDue<State, E extends Event>(
    aggregate: Aggregate<State, E>,
    stream: string,
    loaded: LoadedStream<State>,
    added: number,
  ): void {
    const { snapshotVersion } = aggregate;
    loaded.unsaved += added;
    if (!snapshotVersion || loaded.unsaved < SNAPSHOT_EVERY) return;
    if (this.erasing.has(stream) || this.activeStreams.get(stream)?.loaded !== loaded) return;
    // A big state is saved less often, so that its cost for each event stays the same.
    const keyRevision = aggregate.snapshotKeyRevision?.(loaded.state) ?? 0;
    const saved = { version: snapshotVersion, revision: loaded.revision, keyRevision };
    loaded.unsaved = -this.snapshots.save(stream, saved, loaded.state) / SNAPSHOT_BYTES_PER_COST;
  }
}

function emptyStream<State>(aggregate: { initial(): State }): LoadedStream<State> {
  return { state: aggregate.initial(), revision: NO_STREAM, seen: NO_STREAM, unsaved: 0 };
}

/** The cost of reading events again: one for each event, and one for each kilobyte. */
function replayCost(events: number, bytes: number): number {
  return events + bytes / 1024;
}
