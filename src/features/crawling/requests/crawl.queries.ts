import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { z } from 'zod';
import { replay } from '../../../platform/event-log/aggregates/replay.js';
import { EventStore } from '../../../platform/event-log/event-store.js';
import { History, type HistoryItem } from '../../../platform/history/history.js';
import { decodeToken, encodeToken, type Page, type PageQuery } from '../../../platform/http/fields.js';
import { NotFound } from '../../../platform/primitives/problems.js';
import { crawlStream } from '../crawl/crawl.events.js';
import { type CrawlDoc, CrawlsModel } from '../crawl/crawl.projection.js';
import { progressAggregate, totalOf } from '../crawl/progress.js';
import type { CrawlListQuery, CrawlView } from './crawl.contract.js';

const EXPORT_PAGE = 500;

/** A crawl, and what only Firecrawl's routes need of it. */
export interface CrawlSummary extends Pick<CrawlDoc, 'isBatch' | 'formats'> {
  view: CrawlView;
}

function summaryOf({ _id: crawlId, url, limit, progress, isBatch, formats }: CrawlDoc): CrawlSummary {
  const { status, completed, failed, skipped, disallowed, error, createdAt, updatedAt } = progress;
  const counts = { total: totalOf(progress, limit), completed, failed, skipped, disallowed, limit };
  return { view: { crawlId, url, status, ...counts, error, createdAt, updatedAt }, isBatch, formats };
}

/** As it is, or as it was `at` a time. */
export class GetCrawl extends Query<CrawlSummary> {
  constructor(
    readonly user: string,
    readonly crawl: string,
    readonly at?: Date,
  ) {
    super();
  }
}

@QueryHandler(GetCrawl)
export class GetCrawlHandler implements IQueryHandler<GetCrawl> {
  constructor(
    private readonly docs: CrawlsModel,
    private readonly store: EventStore,
  ) {}

  async execute({ user, crawl, at }: GetCrawl): Promise<CrawlSummary> {
    const doc = await this.docs.owned(user, crawl);
    const progress = at ? await replay(this.store, progressAggregate, crawlStream(crawl), at) : doc.progress;
    if (!progress) throw new NotFound('at: the crawl had not been requested by then');
    return summaryOf({ ...doc, progress });
  }
}

/** Newest first. */
export class ListCrawls extends Query<Page<CrawlSummary>> {
  constructor(
    readonly user: string,
    readonly query: CrawlListQuery,
  ) {
    super();
  }
}

@QueryHandler(ListCrawls)
export class ListCrawlsHandler implements IQueryHandler<ListCrawls> {
  constructor(private readonly docs: CrawlsModel) {}

  async execute({ user, query: { status, limit, cursor } }: ListCrawls): Promise<Page<CrawlSummary>> {
    const before = cursor ? decodeToken('cursor', z.number(), cursor) : Infinity;
    const model = await this.docs.model();
    const docs = await model
      .find({ user, ...(status && { 'progress.status': status }), requested: { $lt: before } })
      .sort({ requested: -1 })
      .limit(limit + 1)
      .lean();
    const next = docs.length > limit ? encodeToken(docs[limit - 1]?.requested) : null;
    return { items: docs.slice(0, limit).map(summaryOf), next };
  }
}

/** A user's crawls, newest first. Their pages are among the user's tasks. */
export class ExportCrawls extends Query<AsyncIterable<CrawlView>> {
  constructor(readonly user: string) {
    super();
  }
}

@QueryHandler(ExportCrawls)
export class ExportCrawlsHandler implements IQueryHandler<ExportCrawls> {
  constructor(private readonly lists: ListCrawlsHandler) {}

  execute({ user }: ExportCrawls): Promise<AsyncIterable<CrawlView>> {
    return Promise.resolve(this.all(user));
  }

  private async *all(user: string): AsyncGenerator<CrawlView> {
    for (let cursor: string | null = ''; cursor !== null;) {
      const page: Page<CrawlSummary> = await this.lists.execute(new ListCrawls(user, { limit: EXPORT_PAGE, cursor }));
      yield* page.items.map(({ view }) => view);
      cursor = page.next;
    }
  }
}

export class GetCrawlHistory extends Query<Page<HistoryItem>> {
  constructor(
    readonly user: string,
    readonly crawl: string,
    readonly page: PageQuery,
  ) {
    super();
  }
}

@QueryHandler(GetCrawlHistory)
export class GetCrawlHistoryHandler implements IQueryHandler<GetCrawlHistory> {
  constructor(
    private readonly docs: CrawlsModel,
    private readonly history: History,
  ) {}

  async execute({ user, crawl, page }: GetCrawlHistory): Promise<Page<HistoryItem>> {
    await this.docs.owned(user, crawl);
    return this.history.page([{ stream: crawlStream(crawl) }], page);
  }
}
