import { Body, Controller, Param, Query } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import { ApiTags } from '@nestjs/swagger';
import { z } from 'zod';
import type { ListedUser } from '../../accounts/account/account.contract.js';
import { GetProfile, GetUsers, ListUsers } from '../../accounts/account/account.queries.js';
import { GetFeeds } from '../../feeds/feed/feed.queries.js';
import {
  decodeToken,
  encodeToken,
  type Page,
  pageOf,
  type PageQuery,
  pageQuery,
} from '../../../platform/http/fields.js';
import { By, type Caller } from '../../../platform/http/access.js';
import { Route } from '../../../platform/http/route.js';
import { type EventsPage, eventsPageSchema, type EventsQuery, eventsQuery } from './event.contract.js';
import { Jobs } from './jobs.js';
import { LogBrowser } from './log-browser.js';
import { OperatorActions } from './operator-actions.js';
import {
  type FailingFeed,
  failingFeedSchema,
  jobSchema,
  type JobsQuery,
  jobsQuery,
  type JobView,
} from './work.contract.js';
import { ListFailingPolls } from '../../feeds/polling/poll.queries.js';
import { redactAddresses } from '../../../platform/primitives/redact.js';
import { SetQuota } from '../../accounts/account/storage.commands.js';
import {
  type ManagedUser,
  managedUserSchema,
  type UserChanges,
  userChangesBody,
} from '../../accounts/account/storage.contract.js';
import { GetStorage } from '../../quotas/usage/quota.queries.js';
import { NotFound } from '../../../platform/primitives/problems.js';

const access = 'operator';

@ApiTags('Operations')
@Controller()
export class AdminController {
  constructor(
    private readonly log: LogBrowser,
    private readonly jobs: Jobs,
    private readonly actions: OperatorActions,
    private readonly queries: QueryBus,
    private readonly commands: CommandBus,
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
    returns: pageOf(failingFeedSchema),
  })
  async failingFeeds(@Query({ schema: pageQuery }) query: PageQuery): Promise<Page<FailingFeed>> {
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
    };
  }

  @Route('GET /admin/users', { summary: 'List users, by name', access, returns: pageOf(managedUserSchema) })
  async users(@Query({ schema: pageQuery }) query: PageQuery): Promise<Page<ManagedUser>> {
    const { items, next } = await pageBy('username', z.string().default(''), query, (after, limit) =>
      this.queries.execute(new ListUsers(after, limit)),
    );
    return { items: await Promise.all(items.map((user) => this.withStorage(user))), next };
  }

  @Route('PUT /admin/users/:id', {
    summary: "Change a user's quota",
    access,
    returns: managedUserSchema,
    refusals: { 404: 'There is no such user.' },
  })
  async changeUser(
    @By() caller: Caller,
    @Param('id') id: string,
    @Body({ schema: userChangesBody }) { quotaBytes }: UserChanges,
  ): Promise<ManagedUser> {
    const [user] = await this.queries.execute(new GetUsers([id]));
    if (!user) throw new NotFound('id: there is no user with this id');
    if (quotaBytes !== undefined) await this.commands.execute(new SetQuota(caller, id, quotaBytes));
    return this.withStorage(await this.queries.execute(new GetProfile(id)));
  }

  private async withStorage(user: ListedUser): Promise<ManagedUser> {
    return { ...user, ...(await this.queries.execute(new GetStorage(user.id))) };
  }
}

/** A page of what `read` gives in the order of a unique field. The default of `key` comes before all its values. */
async function pageBy<Field extends string, Key, Item extends Record<Field, Key>>(
  field: Field,
  key: z.ZodType<Key>,
  { limit, cursor }: PageQuery,
  read: (after: Key, limit: number) => Promise<Item[]>,
): Promise<Page<Item>> {
  const found = await read(cursor ? decodeToken('cursor', key, cursor) : key.parse(undefined), limit + 1);
  const last = found[limit - 1];
  return { items: found.slice(0, limit), next: last && found.length > limit ? encodeToken(last[field]) : null };
}
