import { setTimeout as sleep } from 'node:timers/promises';
import { NO_STREAM } from './event-log.js';
import type { EventStore } from './event-store.js';
import { DATABASE_STREAM, type DatabaseEvent } from './log-identity.js';

const OBJECTION_MS = 3000;

/**
 * Leases live in MongoDB, so processes with different databases would each do every job and poll. A shared log therefore
 * names its database. Another may take its place, as after a loss, unless a running process objects to the proposal.
 */
export class DatabaseClaim {
  private revision = NO_STREAM;
  private adopted?: { database: string; revision: number };

  constructor(private readonly store: EventStore) {}

  /** False if running processes use another database. */
  async take(database: string): Promise<boolean> {
    for (let proposedAt = Infinity; ;) {
      await this.readOn();
      if (this.adopted?.database === database) return true;
      if (this.adopted && this.adopted.revision > proposedAt) return false;
      if (!this.adopted || proposedAt < Infinity) await this.append('DatabaseAdopted', database);
      else if (await this.append('DatabaseProposed', database)) {
        proposedAt = this.revision + 1;
        await sleep(OBJECTION_MS);
      }
    }
  }

  /** Objects to any open proposal. False if another database has been adopted while this process was not listening. */
  async defend(database: string, earlierNames: ReadonlySet<string>): Promise<boolean> {
    for (;;) {
      await this.readOn();
      if (!this.adopted || (this.adopted.database !== database && !earlierNames.has(this.adopted.database)))
        return false;
      if (this.adopted.revision === this.revision) return true;
      await this.append('DatabaseAdopted', database);
    }
  }

  private async readOn(): Promise<void> {
    for await (const { type, data, revision } of this.store.read<DatabaseEvent>(DATABASE_STREAM, this.revision + 1)) {
      this.revision = revision;
      if (type === 'DatabaseAdopted') this.adopted = { database: data.database, revision };
    }
  }

  private append(type: DatabaseEvent['type'], database: string): Promise<boolean> {
    return this.store.tryAppend(DATABASE_STREAM, this.revision, { type, data: { database } });
  }
}
