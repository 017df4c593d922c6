import { Injectable } from '@nestjs/common';
import { Aggregates } from '../../../platform/event-log/aggregates/aggregates.js';
import type { Cause, Stamped } from '../../../platform/event-log/event.js';
import type { Caller } from '../../../platform/http/access.js';
import { type ReaderEvent, readerStream } from './reader.events.js';
import { type Reader, readerAggregate } from './reader.js';
import type { Decided } from '../../../platform/event-log/aggregates/aggregate.js';

/** Runs decisions against a reader's stream. */
@Injectable()
export class Readers {
  constructor(private readonly aggregates: Aggregates) {}

  decide<Result = undefined>(
    caller: Caller,
    decision: (reader: Reader, user: string) => ReaderEvent[] | Decided<ReaderEvent, Result>,
  ): Promise<Decided<Stamped<ReaderEvent>, Result>> {
    return this.decideFor(caller.actor, caller, (reader) => decision(reader, caller.actor));
  }

  /** For work on a user's behalf, whose cause need not be a request of theirs. */
  decideFor<Result = undefined>(
    user: string,
    cause: Cause,
    decision: (reader: Reader) => ReaderEvent[] | Decided<ReaderEvent, Result>,
  ): Promise<Decided<Stamped<ReaderEvent>, Result>> {
    return this.aggregates.decide(readerAggregate, readerStream(user), cause, decision);
  }

  read<View>(user: string, look: (reader: Reader) => View): Promise<View> {
    return this.aggregates.read(readerAggregate, readerStream(user), look);
  }
}
