import type { TaskView } from '../../scraping/tasks/task.contract.js';
import type { CrawlRequest, PageOutcome } from '../crawl/crawl.events.js';

/** The errors that say only that a link did not lead to a page which the crawl should have. */
const NO_PAGE_OF_THE_CRAWL = new Set<string>(['robots_disallowed', 'not_a_page', 'duplicate', 'out_of_scope']);

export const ERASED = { outcome: 'skipped', code: 'erased', message: 'Its task was erased before it ended.' } as const;

/** Undefined while the task is unfinished. An address that the user gave is never skipped. */
export function outcomeOf(
  { discovery }: CrawlRequest,
  page: number,
  { status, error }: TaskView,
): PageOutcome | undefined {
  if (status === 'completed') return { outcome: 'completed' };
  if (!error) return undefined;
  const isSkipped = discovery !== null && page > 0 && NO_PAGE_OF_THE_CRAWL.has(error.code);
  return { outcome: isSkipped ? 'skipped' : 'failed', code: error.code, message: error.message };
}
