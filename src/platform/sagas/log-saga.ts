import { Inject } from '@nestjs/common';
import { CommandBus, type ICommand } from '@nestjs/cqrs';
import type { Event, Recorded } from '../event-log/event.js';
import { LogTail, TailBehind } from '../event-log/log-tail.js';
import { Consumer } from '../projections/runner/consumer.js';

/**
 * Reads events from the log and answers them with commands on the `CommandBus`. The checkpoint passes an event only when
 * its commands have succeeded, which the in-memory `EventBus` of `@nestjs/cqrs` could not promise. After a crash the
 * commands may run again, so they must be idempotent.
 */
export abstract class LogSaga<E extends Event> extends Consumer {
  @Inject(CommandBus) private readonly commands!: CommandBus;
  @Inject(LogTail) private readonly tail!: LogTail;

  override readonly role = 'saga';
  override readonly delaysBatches: boolean = false;
  abstract override readonly types: readonly E['type'][];

  /** The commands for one partition's new events. They run in order, and different partitions run concurrently. */
  protected abstract commandsFor(events: Recorded<E>[]): ICommand[];

  /** Each stream is a partition. Override this if the order between streams matters. */
  protected partitionOf({ stream }: Recorded): string {
    return stream;
  }

  async apply(events: Recorded[]): Promise<void> {
    // A saga that catches up may overtake the tail, and its commands would then read caches that lack these events.
    if (!(await this.tail.reached(events.at(-1)?.position ?? 0))) throw new TailBehind();
    const partitions = new Map<string, Recorded<E>[]>();
    for (const event of events as Recorded<E>[]) {
      const key = this.partitionOf(event);
      if (!partitions.get(key)?.push(event)) partitions.set(key, [event]);
    }
    const outcomes = await Promise.allSettled(
      [...partitions.values()].map(async (partition) => {
        for (const command of this.commandsFor(partition)) await this.commands.execute(command);
      }),
    );
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
  }
}
