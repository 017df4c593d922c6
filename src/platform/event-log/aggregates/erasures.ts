import { Injectable } from '@nestjs/common';
import { statelessAggregate } from './aggregate.js';
import { Aggregates } from './aggregates.js';
import { EventLog } from '../event-log.js';
import type { Cause, Erasure } from '../event.js';
import { Snapshots } from './snapshots.js';

/** The one stream of `Erasure` events. It is never erased. */
export const ERASURES_STREAM = 'erasures';

const erasures = statelessAggregate<Erasure>();

@Injectable()
export class Erasures {
  constructor(
    private readonly aggregates: Aggregates,
    private readonly log: EventLog,
    private readonly snapshots: Snapshots,
  ) {}

  /** From here on no answer shows what is erased. A saga then calls `complete` for each of its streams. */
  async begin(cause: Cause, ...events: Erasure[]): Promise<void> {
    await this.aggregates.decide(erasures, ERASURES_STREAM, cause, () => events);
  }

  async complete(stream: string): Promise<void> {
    await this.log.erase(stream);
    this.aggregates.forget(stream);
    await this.snapshots.erase(stream);
  }
}
