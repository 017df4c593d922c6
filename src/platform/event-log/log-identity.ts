import { randomUUID } from 'node:crypto';
import type { EventStore } from './event-store.js';
import type { Event, EventKinds, Recorded } from './event.js';

export const IDENTITY_STREAM = 'log-identity';
export const DATABASE_STREAM = 'log-database';

/** An import begins with the checksum of its file, and is committed by the `LogCreated` that follows. */
export type IdentityEvent = Event<'LogCreated', { log: string }> | Event<'LogImportBegan', { checksum: string }>;

export type DatabaseEvent = Event<'DatabaseProposed' | 'DatabaseAdopted', { database: string }>;

export const identityEvents: EventKinds<IdentityEvent | DatabaseEvent> = {
  LogCreated: {},
  LogImportBegan: {},
  DatabaseProposed: {},
  DatabaseAdopted: {},
};

/** These streams describe one copy of the log, and do not go along with its content. */
export function isHousekeeping(stream: string): boolean {
  return stream === IDENTITY_STREAM || stream === DATABASE_STREAM;
}

/** Names one log, so that a position or a checkpoint from another is never taken for its own. */
export class LogIdentity {
  private constructor(
    readonly id: string,
    readonly imported: boolean,
    /** The name that it had while it was empty, before an import filled it. */
    readonly formerly: string | undefined,
  ) {}

  static async of(store: EventStore): Promise<LogIdentity> {
    for (;;) {
      const history = await identityHistory(store);
      const identity = LogIdentity.from(history);
      if (identity) return identity;
      await store.tryAppend(IDENTITY_STREAM, history.length - 1, logCreated());
    }
  }

  /** Undefined for a log that was never used. */
  static from(history: IdentityEvent[]): LogIdentity | undefined {
    if (history.at(-1)?.type === 'LogImportBegan')
      throw new Error('An import into this event log has not finished. Run the same `feedlog log import` again.');
    const [id, formerly] = history.flatMap(({ type, data }) => (type === 'LogCreated' ? data.log : [])).reverse();
    return id === undefined ? undefined : new LogIdentity(id, history.length > 1, formerly);
  }
}

export async function identityHistory(store: EventStore): Promise<Recorded<IdentityEvent>[]> {
  return (await store.readPage<IdentityEvent>(IDENTITY_STREAM, -1)).events;
}

export function logCreated(): IdentityEvent {
  return { type: 'LogCreated', data: { log: randomUUID() } };
}
