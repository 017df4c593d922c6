import type { Aggregate } from '../../../platform/event-log/aggregates/aggregate.js';
import type { Stamped } from '../../../platform/event-log/event.js';
import type { Failure } from '../../scraping/tasks/task.events.js';
import type { CrawlEnding, CrawlEvent } from './crawl.events.js';

/** The counts of a crawl. They take the same room however large it is. */
export interface Progress {
  status: 'in_progress' | CrawlEnding['status'];
  error?: Failure;
  found: number;
  started: number;
  completed: number;
  failed: number;
  skipped: number;
  disallowed: number;
  createdAt: string;
  updatedAt: string;
}

export function noProgress(at: string): Progress {
  const counts = { found: 0, started: 0, completed: 0, failed: 0, skipped: 0, disallowed: 0 };
  return { status: 'in_progress', ...counts, createdAt: at, updatedAt: at };
}

export function progressAfter(before: Progress, { type, data, at }: Stamped<CrawlEvent>): Progress {
  const progress = { ...before, updatedAt: at };
  switch (type) {
    case 'CrawlPagesFound':
      return { ...progress, found: progress.found + data.urls.length };
    case 'CrawlPagesDisallowed':
      return { ...progress, disallowed: progress.disallowed + data.urls.length };
    case 'CrawlPagesStarted':
      return { ...progress, started: progress.started + data.pages.length };
    case 'CrawlPagesEnded':
      for (const { outcome } of data.pages) progress[outcome]++;
      return progress;
    case 'CrawlEnded':
      return { ...progress, status: data.status, ...('error' in data && { error: data.error }) };
    default:
      return before;
  }
}

/** How many pages the crawl will have, as far as it knows yet. */
export function totalOf({ found, skipped }: Progress, limit: number): number {
  return Math.min(found - skipped, limit);
}

export const progressAggregate: Aggregate<Progress | undefined, CrawlEvent> = {
  initial: () => undefined,
  evolve: (before, event) => progressAfter(before ?? noProgress(event.at), event),
};
