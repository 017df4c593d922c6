import { Injectable } from '@nestjs/common';
import { type mongo, Schema } from 'mongoose';
import type { Recorded } from '../../../platform/event-log/event.js';
import { ReadModel } from '../../../platform/projections/read-models/read-model.js';
import type { AccountErased } from '../../accounts/account/account.events.js';
import type { Failure } from '../../scraping/tasks/task.events.js';
import type { CrawlErased, CrawlEvent, PageOutcome } from './crawl.events.js';

type Handled =
  | Extract<CrawlEvent, { type: 'CrawlPagesStarted' | 'CrawlPagesEnded' | 'CrawlPagesDisallowed' }>
  | CrawlErased
  | AccountErased;

export interface CrawlPageDoc {
  /** `CRAWL:PAGE`. */
  _id: string;
  crawl: string;
  user: string;
  /** From -1 downwards for the addresses that robots.txt forbids, which get no task. */
  page: number;
  url: string;
  status: 'in_progress' | 'disallowed' | PageOutcome['outcome'];
  /** Why it failed or was skipped, and when. */
  error?: Failure & { at: string };
}

/** What became of each page that a crawl started, in a document of its own. */
@Injectable()
export class CrawlPagesModel extends ReadModel<CrawlPageDoc, Handled> {
  readonly name = 'crawl-pages';
  readonly types = [
    'CrawlPagesStarted',
    'CrawlPagesEnded',
    'CrawlPagesDisallowed',
    'CrawlErased',
    'AccountErased',
  ] as const;
  protected override readonly begins = ['CrawlPagesStarted', 'CrawlPagesDisallowed'] as const;
  protected readonly schema = new Schema<CrawlPageDoc>({
    _id: String,
    crawl: String,
    user: { type: String, index: true },
    page: Number,
    url: String,
    status: String,
    error: Object,
  }).index({ crawl: 1, status: 1, page: 1 });

  protected idsOf({ type, data }: Handled): string[] {
    if (type === 'CrawlErased' || type === 'AccountErased') return [];
    const numbers =
      type === 'CrawlPagesDisallowed'
        ? data.urls.map((_, index) => -1 - data.first - index)
        : data.pages.map(({ page }) => page);
    return numbers.map((page) => `${data.crawl}:${page}`);
  }

  protected override removes({ type, data }: Handled): mongo.Document | undefined {
    if (type === 'CrawlErased') return { crawl: data.crawl };
    return type === 'AccountErased' ? { user: data.user } : undefined;
  }

  protected evolve(before: CrawlPageDoc | undefined, event: Recorded<Handled>, _id: string): CrawlPageDoc | undefined {
    const { type, data, at } = event;
    const page = Number(_id.split(':')[1]);
    switch (type) {
      case 'CrawlPagesStarted': {
        const url = data.pages.find((started) => started.page === page)?.url ?? '';
        return { _id, crawl: data.crawl, user: data.user, page, url, status: 'in_progress' };
      }
      case 'CrawlPagesDisallowed': {
        const url = data.urls[-1 - data.first - page] ?? '';
        return { _id, crawl: data.crawl, user: data.user, page, url, status: 'disallowed' };
      }
      case 'CrawlPagesEnded': {
        const ended = data.pages.find((each) => each.page === page);
        if (!before || !ended) return before;
        const error = 'code' in ended && { error: { code: ended.code, message: ended.message, at } };
        return { ...before, status: ended.outcome, ...error };
      }
      default:
        return undefined;
    }
  }
}
