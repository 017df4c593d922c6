import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import {
  AccessDeniedError,
  type EventStoreDBClient,
  MaxAppendSizeExceededError,
  StreamDeletedError,
  WrongExpectedVersionError,
} from '@eventstore/db-client';
import { unpackToCommandError } from '@eventstore/db-client/dist/streams/appendToStream/unpackError.js';
import { convertToCommandError } from '@eventstore/db-client/dist/utils/CommandError.js';
import { parseUUID } from '@eventstore/db-client/dist/utils/grpcUUID.js';
import type { StreamsClient } from '@eventstore/db-client/generated/streams_grpc_pb.js';
import type { BatchAppendReq, BatchAppendResp, ReadReq, ReadResp } from '@eventstore/db-client/generated/streams_pb.js';
import pLimit from 'p-limit';
import { Unavailable } from '../../primitives/problems.js';
import { type Position, StreamErased, WrongRevision } from '../event-log.js';
import { lastEventRequest, positionOf, type StoredEvent, uuid } from './messages.js';

const TICK_MS = 250;
/** Silence is counted in ticks, not by the clock, so that a pause of this process is not blamed on the server. */
const PING_AFTER_TICKS = 2;
const FROZEN_AFTER_TICKS = 11;
const CALL_MS = 10_000;
/** Without a bound, the reads of one batch of tasks hold up the `head` of every request, and pass their deadline. */
const READS_AT_ONCE = 32;

/** Its cause may name hosts, so that is for the process's log and not for answers. */
export class LogUnavailable extends Unavailable {
  constructor(cause: unknown) {
    super('The event log (EventStoreDB) cannot be reached.', { cause });
  }
}

/** One connection to the server's leader. Its first fault ends it, and every call on it, with `LogUnavailable`. */
export class Session {
  private readonly ending = new AbortController();
  private readonly answers = new Map<string, (answer: BatchAppendResp) => void>();
  private readonly watchdog = setInterval(() => this.tick(), TICK_MS);
  private readonly reads = pLimit(READS_AT_ONCE);
  private appends?: ReturnType<StreamsClient['batchAppend']>;
  private silentTicks = PING_AFTER_TICKS;

  constructor(
    private readonly client: EventStoreDBClient,
    readonly stub: StreamsClient,
  ) {
    setMaxListeners(0, this.ended);
  }

  get ended(): AbortSignal {
    return this.ending.signal;
  }

  end(cause: unknown): LogUnavailable {
    clearInterval(this.watchdog);
    this.ending.abort(new LogUnavailable(cause));
    this.appends?.cancel();
    return this.ended.reason as LogUnavailable;
  }

  /** The position of the last event of any stream, the server's own included. */
  async head(): Promise<Position> {
    const [last] = await this.readWhole(lastEventRequest());
    return last ? positionOf(last) : 0;
  }

  /** Its deadline begins with its turn. */
  readInTurn(request: ReadReq): Promise<StoredEvent[]> {
    return this.reads(() => this.readWhole(request));
  }

  private async readWhole(request: ReadReq): Promise<StoredEvent[]> {
    const whole: StoredEvent[] = [];
    for await (const events of this.read(request, Date.now() + CALL_MS)) whole.push(...events);
    return whole;
  }

  /** Gives the events in the runs in which they arrive. */
  async *read(request: ReadReq, deadline = Infinity, signal?: AbortSignal): AsyncGenerator<StoredEvent[]> {
    this.ended.throwIfAborted();
    const call = this.stub.read(request, ...this.callArguments(deadline));
    const cancel = (): void => void call.destroy();
    call.on('error', () => undefined);
    for (const each of [this.ended, signal]) each?.addEventListener('abort', cancel);
    try {
      for await (const first of call) {
        this.silentTicks = 0;
        const events: StoredEvent[] = [];
        for (let next = first as ReadResp | null; next; next = call.read() as ReadResp | null) {
          const event = next.getEvent()?.getEvent();
          if (event) events.push(event);
        }
        if (events.length > 0) yield events;
      }
    } catch (error) {
      if (!signal?.aborted) throw this.failure(error);
    } finally {
      for (const each of [this.ended, signal]) each?.removeEventListener('abort', cancel);
      call.cancel();
    }
  }

  /** All appends share one call. Gives 0 if the server tells no position, as for an append that it already had. */
  async append(request: BatchAppendReq): Promise<Position> {
    const id = randomUUID();
    try {
      const answer = await this.bounded(() => {
        (this.appends ??= this.openAppends()).write(request.setCorrelationId(uuid(id)));
        return new Promise<BatchAppendResp>((resolve) => this.answers.set(id, resolve));
      });
      const error = answer.getError();
      if (error) throw unpackToCommandError(error, '');
      return Number(answer.getSuccess()?.getPosition()?.getCommitPosition() ?? 0);
    } catch (error) {
      throw this.failure(error);
    } finally {
      this.answers.delete(id);
    }
  }

  async tombstone(stream: string): Promise<void> {
    try {
      await this.bounded(() => this.client.tombstoneStream(stream, { requiresLeader: true }));
    } catch (error) {
      if (!(error instanceof StreamDeletedError)) throw this.failure(error);
    }
  }

  private openAppends(): ReturnType<StreamsClient['batchAppend']> {
    return this.stub
      .batchAppend(...this.callArguments(Infinity))
      .on('data', (answer: BatchAppendResp) => {
        this.silentTicks = 0;
        this.answers.get(parseUUID(answer.getCorrelationId()) ?? '')?.(answer);
      })
      .on('error', (error) => this.end(convertToCommandError(error)))
      .on('end', () => this.end(new Error('The server ended the call.')));
  }

  /** A follower may lag, and then `head` would miss what the leader has acknowledged. */
  private callArguments(deadline: number): ReturnType<EventStoreDBClient['callArguments']> {
    return this.client['callArguments']({ requiresLeader: true }, { deadline });
  }

  private bounded<Result>(call: () => Promise<Result>): Promise<Result> {
    this.ended.throwIfAborted();
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => this.end(new Error('A write got no answer.')), CALL_MS).unref();
      const fail = (): void => reject(this.ended.reason as LogUnavailable);
      this.ended.addEventListener('abort', fail);
      void call()
        .then(resolve, reject)
        .finally(() => {
          clearTimeout(timer);
          this.ended.removeEventListener('abort', fail);
        });
    });
  }

  /** The client has four ways to say that the server is away, so whatever is not a known refusal counts as that. */
  private failure(thrown: unknown): Error {
    const error = convertToCommandError(thrown as Error);
    if (error instanceof WrongExpectedVersionError) return new WrongRevision();
    if (error instanceof StreamDeletedError) return new StreamErased();
    if (error instanceof MaxAppendSizeExceededError)
      return new RangeError("EventStoreDB's MaxAppendSize must be at least its default of 1 MiB.");
    // A new server denies access until it has made its first user, and a changed password is no job's fault.
    if (error instanceof AccessDeniedError)
      return this.end(new Error('It denies access. EVENTSTORE_URL needs the name and password of a user in $admins.'));
    return this.end(error);
  }

  private tick(): void {
    this.silentTicks++;
    if (this.silentTicks === PING_AFTER_TICKS) this.head().catch((error: unknown) => this.end(error));
    if (this.silentTicks >= FROZEN_AFTER_TICKS) this.end(new Error('The server does not answer.'));
  }
}
