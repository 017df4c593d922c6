import { Inject } from '@nestjs/common';
import { CommandBus, type ICommand } from '@nestjs/cqrs';
import { from, lastValueFrom, type Observable, toArray } from 'rxjs';
import type { Event, Recorded } from '../event-log/event.js';
import { LogTail, TailBehind } from '../event-log/log-tail.js';
import { Consumer } from '../projections/runner/consumer.js';

/**
 * A `@nestjs/cqrs` saga that is fed from the log. The in-memory `EventBus` has no acknowledgement, so here an event counts
 * as handled only when its commands are done. They may run again after a crash, and must then change nothing.
 */
export abstract class LogSaga<E extends Event> extends Consumer {
  @Inject(CommandBus) private readonly commands!: CommandBus;
  @Inject(LogTail) private readonly tail!: LogTail;

  override readonly role = 'saga';
  override readonly gathers: boolean = false;
  abstract override readonly types: readonly E['type'][];

  /** Gets one line's waiting events. Its commands run in order, and those of other lines beside them. */
  abstract readonly react: (events: Observable<Recorded<E>>) => Observable<ICommand>;

  /** Each stream is a line, unless the order between streams matters. */
  protected lineOf({ stream }: Recorded): string {
    return stream;
  }

  async apply(events: Recorded[]): Promise<void> {
    // A saga that catches up reads the log itself, and may pass the tail, which the caches follow.
    if (!(await this.tail.reached(events.at(-1)?.position ?? 0))) throw new TailBehind();
    const lines = new Map<string, Recorded<E>[]>();
    for (const event of events as Recorded<E>[]) {
      const line = this.lineOf(event);
      if (!lines.get(line)?.push(event)) lines.set(line, [event]);
    }
    const outcomes = await Promise.allSettled(
      [...lines.values()].map(async (run) => {
        for (const command of await lastValueFrom(this.react(from(run)).pipe(toArray())))
          await this.commands.execute(command);
      }),
    );
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
  }
}
