import { Injectable } from '@nestjs/common';
import type { Decided } from '../../../platform/event-log/aggregates/aggregate.js';
import { Aggregates } from '../../../platform/event-log/aggregates/aggregates.js';
import { StreamErased } from '../../../platform/event-log/event-log.js';
import { EventStore } from '../../../platform/event-log/event-store.js';
import { type Cause, ownCause } from '../../../platform/event-log/event.js';
import { freePlaces, requestCrawl } from './crawl.decisions.js';
import { type CrawlEvent, type CrawlPage, type CrawlRequest, crawlStream } from './crawl.events.js';
import { type Crawl, crawlAggregate } from './crawl.js';

/** Crawls, straight from the log. Each call throws `StreamErased` if its crawl is gone. */
@Injectable()
export class Crawls {
  constructor(
    private readonly aggregates: Aggregates,
    private readonly store: EventStore,
  ) {}

  async create(cause: Cause, request: CrawlRequest, urls: string[]): Promise<void> {
    await this.aggregates.decide(crawlAggregate, crawlStream(request.crawl), cause, (crawl) =>
      requestCrawl(crawl, request, urls),
    );
  }

  decide<Result = undefined>(
    id: string,
    cause: Cause,
    decision: (crawl: Crawl) => CrawlEvent[] | Decided<CrawlEvent, Result>,
  ): Promise<Decided<CrawlEvent, Result>> {
    return this.aggregates.decide(crawlAggregate, crawlStream(id), cause, (crawl) => {
      if (!crawl) throw new StreamErased();
      return decision(crawl);
    });
  }

  /** A state changes in place, so `select` must copy what it takes of the pages. */
  async read<View>(id: string, select: (crawl: Crawl) => View): Promise<View> {
    return (await this.decide(id, ownCause(id), (crawl) => ({ events: [], result: select(crawl) }))).result;
  }

  /** The pages that are next in line, enough of them to fill the free places. */
  async nextPages(id: string): Promise<CrawlPage[]> {
    const revisions = await this.read(id, (crawl) => {
      const places = freePlaces(crawl);
      const last = crawl.waiting.findIndex(({ end }) => end >= crawl.progress.started + places);
      return places > 0 ? crawl.waiting.slice(0, last + 1).map(({ revision }) => revision) : [];
    });
    const events = await Promise.all(
      revisions.map((revision) =>
        this.store.at<Extract<CrawlEvent, { type: 'CrawlPagesFound' }>>(crawlStream(id), revision),
      ),
    );
    return events.flatMap(({ data: { first, depth, urls } }) =>
      urls.map((url, index) => ({ page: first + index, url, depth })),
    );
  }
}
