import { Controller, Param, Query } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import { ApiTags } from '@nestjs/swagger';
import { z } from 'zod';
import { GetFeeds } from '../../feeds/feed/feed.queries.js';
import { type Page, pageOf, type PageQuery, pageQuery, paginate } from '../../../platform/http/fields.js';
import { By, type Caller } from '../../../platform/http/access.js';
import { Route } from '../../../platform/http/route.js';
import { type EventsPage, eventsPageSchema, type EventsQuery, eventsQuery } from './event.contract.js';
import { Jobs } from './jobs.js';
import { LogBrowser } from './log-browser.js';
import { OperatorActions } from './operator-actions.js';
import {
  type FailingFeeds,
  failingFeedsSchema,
  jobSchema,
  type JobsQuery,
  jobsQuery,
  type JobView,
} from './work.contract.js';
import { CountFailingPolls, ListFailingPolls } from '../../feeds/polling/poll.queries.js';
import { redactAddresses } from '../../../platform/primitives/redact.js';
import { pageBy } from './page-by.js';
import { EventCodec } from '../../../platform/event-log/event-codec.js';

const access = 'operator';

@ApiTags('Operations')
@Controller()
export class AdminController {
  constructor(
    private readonly log: LogBrowser,
    private readonly codec: EventCodec,
    private readonly jobs: Jobs,
    private readonly actions: OperatorActions,
    private readonly queries: QueryBus,
  ) {}

  @Route('GET /admin/events', {
    summary: 'Browse the log',
    description:
      'Erased streams are left out. A search without `stream` reads the log, and after 3 seconds answers with what ' +
      'it has found, which may be nothing: go on until `next` is null.',
    access,
    returns: eventsPageSchema,
  })
  async events(@Query({ schema: eventsQuery }) query: EventsQuery): Promise<EventsPage> {
    return JSON.parse(redactAddresses(JSON.stringify(await this.log.page(query)))) as EventsPage;
  }

  @Route('GET /admin/event-types', { summary: 'List the types of event, by name', access, returns: pageOf(z.string()) })
  eventTypes(@Query({ schema: pageQuery }) page: PageQuery): Page<string> {
    return paginate(Object.keys(this.codec.kinds), (type) => type, page);
  }

  @Route('GET /admin/jobs', {
    summary: 'List work that is waiting, running or parked',
    access,
    returns: pageOf(jobSchema),
  })
  listJobs(@Query({ schema: jobsQuery }) query: JobsQuery): Promise<Page<JobView>> {
    return pageBy('id', z.string().default(''), query, (after, limit) => this.jobs.list(query, after, limit));
  }

  @Route('POST /admin/jobs/:id/retry', {
    summary: 'Run a parked or waiting job now, with all its attempts',
    access,
    status: 202,
    refusals: { 404: 'There is no such job.', 409: 'It is running.' },
  })
  async retryJob(@By() caller: Caller, @Param('id') id: string): Promise<void> {
    await this.jobs.retry(id);
    await this.actions.record(caller, 'retry-job', [id]);
  }

  @Route('GET /admin/feeds/failing', {
    summary: 'List feeds whose latest poll failed',
    access,
    returns: failingFeedsSchema,
  })
  async failingFeeds(@Query({ schema: pageQuery }) query: PageQuery): Promise<FailingFeeds> {
    const { items, next } = await pageBy('id', z.int().default(0), query, (after, limit) =>
      this.queries.execute(new ListFailingPolls(after, limit)),
    );
    const feeds = await this.queries.execute(new GetFeeds(items.map(({ id }) => id)));
    return {
      items: items.flatMap((poll, index) => {
        const feed = feeds[index];
        return feed
          ? { ...poll, url: redactAddresses(feed.url), title: feed.title, failingSince: feed.failure?.since ?? null }
          : [];
      }),
      next,
      total: await this.queries.execute(new CountFailingPolls()),
    };
  }
}
