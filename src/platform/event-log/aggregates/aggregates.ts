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
const SNAPSHOT_BYTES_EACH = 200;
/** A stream shorter than this is read without asking for a snapshot. */
const SHORT_STREAM = 8;
const CACHE_BYTES = 48 * 1024 * 1024;
const ERASING_STREAMS = 20_000;
const CONFLICT_PATIENCE_MS = 10_000;

interface Folded<State> {
  state: State;
  revision: number;
  /** The highest revision that the tail has seen, which another process may have written. */
  seen: number;
  /** The weight of the events since the last snapshot. */
  unsaved: number;
}

interface Request<State, E extends Event, Result = unknown> {
  cause: Cause;
  decision: Decision<State, E, Result>;
  resolve(decided: Decided<Stamped<E>, Result>): void;
  reject(error: unknown): void;
}

/**
 * Runs decisions against streams. Those for one stream take turns, and all that are waiting share one append. A conflict
 * reloads the state and decides again. An answer comes once the events are durable and this node's caches have them.
 */
@Injectable()
export class Aggregates {
  private readonly cache = new LRUCache<string, Folded<unknown>>({ maxSize: CACHE_BYTES });
  /** Streams on their way out. Their tombstones are no events, so a state cached meanwhile would stay. */
  private readonly erasing = new LRUCache<string, true>({ max: ERASING_STREAMS });
  private readonly busy = new Map<string, { queue: unknown[]; folded?: Folded<unknown> }>();

  constructor(
    private readonly store: EventStore,
    private readonly tail: LogTail,
    private readonly snapshots: Snapshots,
    codec: EventCodec,
  ) {
    tail.listen((event) => {
      const folded = this.busy.get(event.stream)?.folded ?? this.cache.peek(event.stream);
      if (folded) folded.seen = event.revision;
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
      const running = this.busy.get(stream);
      if (running) running.queue.push(request);
      else void this.drain(aggregate, stream, [request]);
    });
  }

  /** Looks at a stream's committed state. What `look` gives must not be changed, and may change with later events. */
  async read<State, E extends Event, View>(
    aggregate: Aggregate<State, E>,
    stream: string,
    look: (state: State) => View,
  ): Promise<View> {
    const { result } = await this.decide(aggregate, stream, ownCause(stream), (state) => ({
      events: [],
      result: look(state),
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
    this.cache.set(stream, unborn(aggregate), { size: 1 });
    await this.decide(aggregate, stream, cause, () => events);
  }

  forget(stream: string): void {
    this.cache.delete(stream);
    delete this.busy.get(stream)?.folded;
  }

  private async drain<State, E extends Event>(
    aggregate: Aggregate<State, E>,
    stream: string,
    queue: Request<State, E>[],
  ): Promise<void> {
    const turn = { queue, folded: this.cache.get(stream) as Folded<State> | undefined };
    this.busy.set(stream, turn);
    this.cache.delete(stream);
    let conflictsSince: number | undefined;
    while (queue.length > 0) {
      const batch = queue.splice(0);
      try {
        const cached = turn.folded;
        const folded = (turn.folded ??= unborn(aggregate));
        if (!cached || folded.seen > folded.revision) await this.load(aggregate, stream, folded);
        queue.unshift(...(await this.commit(aggregate, stream, folded, batch, cached !== undefined)));
        conflictsSince = undefined;
      } catch (error) {
        // The state may hold events that were never committed.
        turn.folded = undefined;
        const waited = Date.now() - (conflictsSince ??= Date.now());
        if (error instanceof WrongRevision && waited < CONFLICT_PATIENCE_MS) {
          queue.unshift(...batch);
          await sleep(Math.random() * Math.min(waited, 100));
        } else {
          const reason = error instanceof WrongRevision ? new Unavailable('Too many writes at once.') : error;
          for (const request of batch) request.reject(reason);
          conflictsSince = undefined;
        }
      }
    }
    this.busy.delete(stream);
    if (!turn.folded || this.erasing.has(stream)) return;
    this.cache.set(stream, turn.folded, { size: 1024 + Math.ceil(aggregate.sizeOf?.(turn.folded.state) ?? 0) });
  }

  /** Settles the requests that fit in one append, and gives back the others. */
  private async commit<State, E extends Event>(
    aggregate: Aggregate<State, E>,
    stream: string,
    folded: Folded<State>,
    batch: Request<State, E>[],
    fromCache: boolean,
  ): Promise<Request<State, E>[]> {
    const expected = folded.revision;
    const records: NewRecord[][] = [];
    const answers: (() => void)[] = [];
    let bytes = 0;
    for (const request of batch) {
      let prepared, decided: Decided<E, unknown>;
      try {
        const outcome = request.decision(folded.state);
        decided = Array.isArray(outcome) ? { events: outcome, result: undefined } : outcome;
        prepared = this.store.prepare(stream, folded.revision, request.cause, decided.events);
      } catch (error) {
        answers.push(() => request.reject(error));
        continue;
      }
      // Only a decision that is alone may span appends, or a conflict halfway would run a committed one again.
      if (answers.length > 0 && bytes + prepared.bytes > MAX_APPEND_BYTES) break;
      const { events } = prepared;
      for (const event of events) folded.state = aggregate.evolve(folded.state, event);
      folded.revision += prepared.records.length;
      bytes += prepared.bytes;
      records.push(prepared.records);
      answers.push(() => request.resolve({ events, result: decided.result }));
    }

    if (bytes > 0) {
      const position = await this.store.append(stream, expected, records.flat());
      // The caches follow the tail, so until it has the events the caller would not see its own write.
      if (!(await this.tail.reached(position)))
        throw new TailBehind('The write may be saved: check before repeating it.');
      this.keepSnapshot(aggregate, stream, folded, weight(folded.revision - expected, bytes));
    } else if (fromCache) {
      // With no append to be refused, only the tail can tell whether the cached state was current.
      await this.tail.catchUp();
      if (folded.seen > folded.revision) return batch;
    }
    for (const answer of answers) answer();
    return batch.slice(answers.length);
  }

  private async load<State, E extends Event>(
    aggregate: Aggregate<State, E>,
    stream: string,
    folded: Folded<State>,
  ): Promise<void> {
    const { snapshotVersion } = aggregate;
    const fold = async (limit?: number): Promise<boolean> => {
      const { events, last, more } = await this.store.readPage<E>(stream, folded.revision, limit);
      for (const event of events) {
        assertReadable(event);
        folded.state = aggregate.evolve(folded.state, event);
        folded.unsaved += weight(1, event.size);
      }
      folded.revision = last;
      return more;
    };
    if (snapshotVersion && folded.revision === NO_STREAM) {
      if (!(await fold(SHORT_STREAM))) return;
      const snapshot = await this.snapshots.load(stream, snapshotVersion);
      if (snapshot) Object.assign(folded, snapshot, { unsaved: 0 });
    }
    while (await fold());
    this.keepSnapshot(aggregate, stream, folded, 0);
  }

  private keepSnapshot<State>(
    { snapshotVersion }: { snapshotVersion?: number },
    stream: string,
    folded: Folded<State>,
    added: number,
  ): void {
    folded.unsaved += added;
    if (!snapshotVersion || folded.unsaved < SNAPSHOT_EVERY) return;
    if (this.erasing.has(stream) || this.busy.get(stream)?.folded !== folded) return;
    // A big state is saved less often, so that its cost for each event stays the same.
    folded.unsaved = -this.snapshots.save(stream, snapshotVersion, folded.revision, folded.state) / SNAPSHOT_BYTES_EACH;
  }
}

function unborn<State>(aggregate: { initial(): State }): Folded<State> {
  return { state: aggregate.initial(), revision: NO_STREAM, seen: NO_STREAM, unsaved: 0 };
}

/** What events cost to read again: one for each, and one for each kilobyte. */
function weight(events: number, bytes: number): number {
  return events + bytes / 1024;
}
