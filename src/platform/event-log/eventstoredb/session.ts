import { setMaxListeners } from 'node:events';
import type { Readable } from 'node:stream';
import {
  AccessDeniedError,
  BACKWARDS,
  DeadlineExceededError,
  END,
  type EventStoreDBClient,
  type Filter,
  MaxAppendSizeExceededError,
  NO_STREAM as NO_STREAM_YET,
  NotLeaderError,
  StreamDeletedError,
  WrongExpectedVersionError,
} from '@eventstore/db-client';
import pLimit from 'p-limit';
import { abortable } from '../../concurrency/abortable.js';
import { Unavailable } from '../../primitives/problems.js';
import { type LogRecord, type NewRecord, NO_STREAM, type Position, StreamErased, WrongRevision } from '../event-log.js';
import { newClient, toClientPosition, toEventData } from './client.js';
import { exactEvents, type Message } from './exact-events.js';

/** The client queues appends beyond 16, and raises an unhandled rejection for each queued one if the connection drops. */
const APPENDS_AT_ONCE = 15;
/** Without a limit, the reads of one batch of tasks delay the `head` that every request waits for. */
const READS_AT_ONCE = 32;
const CALL_TIMEOUT_MS = 10_000;
/** Silence is counted in ticks, not by the clock, so that a pause of this process is not blamed on the server. */
const TICK_MS = 250;
const PING_AFTER_TICKS = 2;
const FROZEN_AFTER_TICKS = 11;
/** A follower may lag, and its `head` would miss writes that the leader has acknowledged. */
const ON_LEADER = { requiresLeader: true };

type ClientRead = Readable & ({ cancel(): Promise<void> } | { unsubscribe(): Promise<void> });

/** Its cause may name hosts, so the cause goes in the process's log and never in a response. */
export class LogUnavailable extends Unavailable {
  constructor(cause: unknown) {
    super('The event log (EventStoreDB) cannot be reached.', { cause });
  }
}

/**
 * One client, used until its first fault, which fails all its calls with `LogUnavailable`. The client's own deadlines do
 * not end an append or a read on a frozen server, so the session has timers of its own.
 */
export class Session {
  private readonly ending = new AbortController();
  readonly ended = this.ending.signal;
  private readonly client: EventStoreDBClient;
  private readonly watchdog: NodeJS.Timeout;
  private readonly appendLimit = pLimit(APPENDS_AT_ONCE);
  private readonly readLimit = pLimit(READS_AT_ONCE);
  private silentTicks = PING_AFTER_TICKS;

  constructor(url: string) {
    this.client = newClient(url);
    this.watchdog = setInterval(() => this.checkForSilence(), TICK_MS);
    setMaxListeners(0, this.ended);
  }

  /** Finds the leader, and gives the position of its last event. */
  async connect(): Promise<Position> {
    await this.call(async () => {
      // A follower refuses this read and names the leader, which the client then switches to.
      await this.client
        .readAll({ ...ON_LEADER, maxCount: 1 })
        .toArray()
        .catch((error: unknown) => {
          if (!(error instanceof NotLeaderError)) throw error;
        });
      // Makes the client fetch the server's feature list now. An append that waited for the list could outlive the
      // session, and its failure would break the next session's appends, since all clients share one table of them.
      await this.client.listAllPersistentSubscriptions().catch(() => undefined);
    });
    return this.positionBefore(Infinity);
  }

  end(cause: unknown): LogUnavailable {
    if (!this.ended.aborted) {
      clearInterval(this.watchdog);
      this.ending.abort(new LogUnavailable(cause));
      void this.client.dispose();
    }
    return this.ended.reason as LogUnavailable;
  }

  /** Gives the last record's position, or 0 if the server reports none, as for an append that it already had. */
  async append(stream: string, revision: number, records: NewRecord[]): Promise<Position> {
    // Outside `call`, which would take a record that cannot be converted for an outage.
    const events = records.map(toEventData);
    const expectedRevision = revision === NO_STREAM ? NO_STREAM_YET : BigInt(revision);
    // The client sends a deadline as a time of day, so a slow clock here would expire every append. It caps this at a year.
    const options = { ...ON_LEADER, expectedRevision, deadline: Infinity } as const;
    const { position } = await this.appendLimit(() =>
      this.call(() => this.client.appendToStream(stream, events, options)),
    );
    return Number(position?.commit ?? 0);
  }

  async tombstone(stream: string): Promise<void> {
    await this.call(() => this.client.tombstoneStream(stream, ON_LEADER));
  }

  readStream(stream: string, from: number, maxCount: number): Promise<LogRecord[]> {
    const options = { ...ON_LEADER, fromRevision: BigInt(from), maxCount };
    return this.readLimit(() => this.readWhole(() => this.client.readStream(stream, options, exactEvents)));
  }

  async lastRecord(stream: string): Promise<LogRecord | undefined> {
    const options = { ...ON_LEADER, direction: BACKWARDS, fromRevision: END, maxCount: 1 } as const;
    const [last] = await this.readWhole(() => this.client.readStream(stream, options, exactEvents));
    return last;
  }

  /** The position of the previous event of any stream, the server's own included, or 0. Infinity gives the log's head. */
  async positionBefore(position: Position): Promise<Position> {
    const [previous] = await this.readWhole(() => this.openBackwards(position, 1));
    return previous?.position ?? 0;
  }

  readBack(before: Position, maxCount: number): AsyncGenerator<Message[]> {
    return this.read(() => this.openBackwards(before, maxCount));
  }

  /** Goes on until the caller stops reading, or `signal` aborts. */
  async *subscribe(after: Position, filter?: Filter, signal?: AbortSignal): AsyncGenerator<Message[]> {
    const options = { ...ON_LEADER, fromPosition: toClientPosition(after), filter };
    yield* this.read(() => this.client.subscribeToAll(options, exactEvents), signal);
    if (!signal?.aborted) throw this.end(new Error('The server ended the subscription.'));
  }

  private openBackwards(before: Position, maxCount: number): ClientRead {
    const options = { ...ON_LEADER, direction: BACKWARDS, fromPosition: toClientPosition(before), maxCount } as const;
    return this.client.readAll(options, exactEvents);
  }

  private readWhole(open: () => ClientRead): Promise<LogRecord[]> {
    return this.call(async () => {
      const records: LogRecord[] = [];
      for await (const batch of this.read(open)) records.push(...(batch as LogRecord[]));
      return records;
    });
  }

  /** Gives messages in the batches in which they arrive. */
  private async *read(open: () => ClientRead, signal?: AbortSignal): AsyncGenerator<Message[]> {
    this.ended.throwIfAborted();
    const stream = open();
    const cancel = (): void =>
      void ('cancel' in stream ? stream.cancel() : stream.unsubscribe()).catch(() => undefined);
    const destroy = (): void => void stream.destroy();
    stream.on('error', () => undefined);
    signal?.addEventListener('abort', cancel);
    this.ended.addEventListener('abort', destroy);
    try {
      for await (const first of stream.iterator({ destroyOnReturn: false })) {
        this.silentTicks = 0;
        const batch: Message[] = [];
        for (let next: unknown = first; next; next = stream.read()) batch.push(next as Message);
        yield batch;
      }
      // A read that `dispose` cuts short ends as if it were complete.
      this.ended.throwIfAborted();
    } catch (error) {
      throw this.translate(error);
    } finally {
      signal?.removeEventListener('abort', cancel);
      this.ended.removeEventListener('abort', destroy);
      // The client keeps a call in memory until it has been both cancelled and drained.
      if (!stream.readableEnded) cancel();
      stream.resume();
    }
  }

  /** Fails as soon as the session ends, and ends the session if the call takes too long. */
  private async call<Result>(start: () => Promise<Result>): Promise<Result> {
    this.ended.throwIfAborted();
    const timer = setTimeout(() => this.end(new Error('A call got no answer.')), CALL_TIMEOUT_MS);
    try {
      const result = await abortable(start(), this.ended);
      this.silentTicks = 0;
      return result;
    } catch (error) {
      throw this.translate(error);
    } finally {
      clearTimeout(timer);
    }
  }

  /** The client reports an outage with many kinds of error, so any error that is not a known refusal counts as one. */
  private translate(error: unknown): Error {
    if (error instanceof WrongExpectedVersionError) return new WrongRevision();
    if (error instanceof StreamDeletedError || error instanceof StreamErased) return new StreamErased();
    if (error instanceof MaxAppendSizeExceededError)
      return new RangeError("EventStoreDB's MaxAppendSize must be at least its default of 1 MiB.");
    // A new server denies access until it has made its first user, so a denial is retried like an outage.
    if (error instanceof AccessDeniedError)
      return this.end(new Error('It denies access. EVENTSTORE_URL needs the name and password of a user in $admins.'));
    // The client gives this error no message when it is the server that ends an append.
    if (error instanceof DeadlineExceededError && !error.message)
      return this.end(new Error("A write timed out. It is overloaded, or this machine's clock is over a year behind."));
    return this.end(error);
  }

  private checkForSilence(): void {
    this.silentTicks++;
    if (this.silentTicks === PING_AFTER_TICKS) this.positionBefore(Infinity).catch(() => undefined);
    if (this.silentTicks >= FROZEN_AFTER_TICKS) this.end(new Error('The server does not answer.'));
  }
}
