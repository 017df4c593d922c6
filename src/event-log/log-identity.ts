import { randomUUID } from 'node:crypto';
import { NO_STREAM, WrongRevision } from './event-log.js';
import type { EventStore } from './event-store.js';
import { type Event, type EventKinds, ownCause } from './event.js';

export const IDENTITY_STREAM = 'log-identity';

type LogCreated = Event<'LogCreated', { log: string }>;

export const identityEvents: EventKinds<LogCreated> = { LogCreated: {} };

/** Names one log, so that a position or a checkpoint from another is never taken for its own. */
export class LogIdentity {
  private constructor(readonly id: string) {}

  static async of(store: EventStore): Promise<LogIdentity> {
    for await (const { data } of store.read<LogCreated>(IDENTITY_STREAM)) return new LogIdentity(data.log);
    const log = randomUUID();
    const { records } = store.prepare(IDENTITY_STREAM, NO_STREAM, ownCause(log), [
      { type: 'LogCreated', data: { log } },
    ]);
    await store.append(IDENTITY_STREAM, NO_STREAM, records).catch((error: unknown) => {
      if (!(error instanceof WrongRevision)) throw error;
    });
    return LogIdentity.of(store);
  }
}
