import { Command, type CommandBus } from '@nestjs/cqrs';
import type { Cause } from '../../../platform/event-log/event.js';
import { isSamePage } from '../../../platform/outbound/requests/http-request.js';
import type { PageRequest } from '../fetching/page-fetcher.js';
import type { ScrapeRequest } from '../tasks/task.events.js';

/** Under a Crawl-delay, a crawl books its turns only this far ahead, which leaves the later ones for single scrapes. */
const CRAWL_LONGEST_WAIT_MS = 2000;

/** Throws a `PageError` unless a crawl's task may follow a redirect to `url`. The crawling feature handles it. */
export class ApproveRedirect extends Command<void> {
  constructor(
    readonly cause: Cause,
    readonly task: string,
    readonly url: string,
  ) {
    super();
  }
}

/** How fetching a page of a crawl differs from fetching any other. */
export function crawlOptions(
  { crawl, task, url }: ScrapeRequest,
  cause: Cause,
  commands: CommandBus,
): Pick<PageRequest, 'longestWaitMs' | 'approve'> {
  if (!crawl) return {};
  return {
    longestWaitMs: CRAWL_LONGEST_WAIT_MS,
    async approve(target) {
      if (isSamePage(target, new URL(url))) return;
      await commands.execute(new ApproveRedirect(cause, task, target.origin + target.pathname + target.search));
    },
  };
}
