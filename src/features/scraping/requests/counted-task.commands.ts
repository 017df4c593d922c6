import { Command } from '@nestjs/cqrs';

/**
 * Waits until a task that has ended is no longer needed by its crawl, if it has one, and throws `Conflict` if that takes
 * long. The crawling feature handles it.
 */
export class WaitUntilCounted extends Command<void> {
  constructor(readonly task: string) {
    super();
  }
}
