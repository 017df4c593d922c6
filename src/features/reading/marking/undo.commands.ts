import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { EventStore } from '../../../platform/event-log/event-store.js';
import { assertReadable } from '../../../platform/event-log/event.js';
import type { Caller } from '../../../platform/http/access.js';
import { NotFound } from '../../../platform/primitives/problems.js';
import { EntryKeeper } from '../keeping/entry-keeper.js';
import { undoOperation } from '../reader/mark.decisions.js';
import { keepsEntry, markValueOf } from '../reader/marks.js';
import {
  isMarkEvent,
  type MarkEvent,
  type ReaderEvent,
  readerStream,
  unionOfEntries,
} from '../reader/reader.events.js';
import { Readers } from '../reader/readers.js';
import { markedBy, NO_OPERATION, operationOf, revisionOf } from './operations.js';

/** Gives how many entries changed. */
export class UndoOperation extends Command<number> {
  constructor(
    readonly caller: Caller,
    readonly operation: string,
  ) {
    super();
  }
}

@CommandHandler(UndoOperation)
export class UndoOperationHandler implements ICommandHandler<UndoOperation> {
  constructor(
    private readonly readers: Readers,
    private readonly store: EventStore,
    private readonly keeper: EntryKeeper,
  ) {}

  async execute({ caller, operation }: UndoOperation): Promise<number> {
    if (operation === NO_OPERATION) return 0;
    const marks = await this.eventsOf(caller.actor, operation);
    if (marks.length === 0) throw new NotFound('operation: you have none with this id');
    const { events } = await this.readers.decide(caller, (reader, user) =>
      undoOperation(reader, user, marks, revisionOf(operation)),
    );
    const released = marks.filter((event) => !markValueOf(event).value && keepsEntry(markValueOf(event).mark));
    await this.keeper.protectEntries(caller, caller.actor, unionOfEntries(released.map(({ data }) => data.entries)));
    return markedBy(events).marked;
  }

  private async eventsOf(user: string, operation: string): Promise<MarkEvent[]> {
    const events: MarkEvent[] = [];
    for await (const event of this.store.read<ReaderEvent>(readerStream(user), revisionOf(operation))) {
      assertReadable(event);
      const belongs =
        isMarkEvent(event) && (events.length > 0 ? event.data.continues : operationOf(event) === operation);
      if (!belongs) break;
      events.push(event);
    }
    return events;
  }
}
