import { setTimeout as sleep } from 'node:timers/promises';
import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { unlessErased } from '../../../platform/event-log/event-log.js';
import { Conflict } from '../../../platform/primitives/problems.js';
import { WaitUntilCounted } from '../../scraping/requests/counted-task.commands.js';
import { pageOfTask } from '../crawl/crawl.events.js';
import { Crawls } from '../crawl/crawls.js';

const MAX_WAIT_MS = 10_000;
const CHECK_EVERY_MS = 50;

/** A crawl reads a page's links from its task, a moment after the task has ended. */
@CommandHandler(WaitUntilCounted)
export class WaitUntilCountedHandler implements ICommandHandler<WaitUntilCounted> {
  constructor(private readonly crawls: Crawls) {}

  async execute({ task }: WaitUntilCounted): Promise<void> {
    const of = pageOfTask(task);
    if (!of) return;
    const deadline = performance.now() + MAX_WAIT_MS;
    while (await this.crawls.read(of.crawl, ({ open }) => open.has(of.page)).catch(unlessErased)) {
      if (performance.now() > deadline)
        throw new Conflict("The task's crawl has not read its links yet. Try again in a moment.");
      await sleep(CHECK_EVERY_MS);
    }
  }
}
