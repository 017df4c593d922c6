import { Injectable } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import { StreamErased } from '../../../platform/event-log/event-log.js';
import type { Cause } from '../../../platform/event-log/event.js';
import { keepsCredentials } from '../../../platform/outbound/requests/http-request.js';
import { EraseStreams } from '../../../platform/sagas/erasure.saga.js';
import { EraseTasks, StartCrawlTask } from '../../scraping/for-crawls/crawl-task.commands.js';
import { taskStream } from '../../scraping/tasks/task.events.js';
import { endCrawl, endPages } from '../crawl/crawl.decisions.js';
import { type CrawlEnding, type CrawlPage, type CrawlRequest, taskOfPage } from '../crawl/crawl.events.js';
import { Crawls } from '../crawl/crawls.js';
import type { Progress } from '../crawl/progress.js';
import { ERASED } from './page-outcome.js';

/** Starts and stops the tasks of a crawl's pages. Each call is safe to repeat. */
@Injectable()
export class PageTasks {
  constructor(
    private readonly crawls: Crawls,
    private readonly commands: CommandBus,
  ) {}

  async start(request: CrawlRequest, pages: CrawlPage[], cause: Cause): Promise<void> {
    await Promise.all(
      pages.map((page) =>
        this.commands.execute(startCommand(request, page, cause)).catch((error: unknown) => {
          if (!(error instanceof StreamErased)) throw error;
          return this.endAsErased(request.crawl, [page.page], cause);
        }),
      ),
    );
  }

  /** Ends a crawl early, unless it has ended, and gives its final counts. */
  async stopCrawl(id: string, ending: CrawlEnding, cause: Cause): Promise<Progress> {
    await this.crawls.decide(id, cause, (crawl) => endCrawl(crawl, ending));
    await this.eraseOpen(id, cause);
    return this.crawls.read(id, ({ progress }) => progress);
  }

  /** Erases the tasks that a crawl had under way when it ended. */
  async eraseOpen(id: string, cause: Cause): Promise<void> {
    const pages = await this.crawls.read(id, ({ open }) => [...open.keys()]);
    if (pages.length === 0) return;
    const tasks = pages.map((page) => taskOfPage(id, page));
    // The streams are closed first. A job may be about to create one, and projections would then see it after its erasure.
    await this.commands.execute(new EraseStreams(tasks.map(taskStream)));
    await this.commands.execute(new EraseTasks(cause, tasks));
    await this.endAsErased(id, pages, cause);
  }

  async endAsErased(id: string, pages: number[], cause: Cause): Promise<void> {
    const ended = pages.map((page) => ({ page, ...ERASED }));
    await this.crawls.decide(id, cause, (crawl) => endPages(crawl, ended));
  }
}

/** A crawl's credentials and headers go only to the pages of the origin that they were given for. A batch names each origin. */
function startCommand(request: CrawlRequest, { page, url: address }: CrawlPage, cause: Cause): StartCrawlTask {
  const { crawl, user, discovery, webhook } = request;
  const [first, url] = [new URL(request.urlWithCredentials ?? request.url), new URL(address)];
  const getsSecrets = discovery === null || keepsCredentials(first, url);
  if (getsSecrets) Object.assign(url, { username: first.username, password: first.password });
  const headers = (getsSecrets && request.headers) || undefined;
  const task = { crawl, user, task: taskOfPage(crawl, page), url: url.username || url.password ? url.href : address };
  return new StartCrawlTask(cause, task, { ...request.options, headers, webhook: webhook?.url }, webhook?.origin ?? '');
}
