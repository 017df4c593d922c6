import { CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { PageError } from '../../scraping/fetching/fetching.contract.js';
import { ApproveRedirect } from '../../scraping/steps/redirect.commands.js';
import { redirectPage } from '../crawl/crawl.decisions.js';
import { pageOfTask } from '../crawl/crawl.events.js';
import { Crawls } from '../crawl/crawls.js';
import { LinkFollower } from './link-follower.js';

/** Keeps a redirect from fetching a page twice, or one that the crawl leaves out. The first page may lead anywhere. */
@CommandHandler(ApproveRedirect)
export class ApproveRedirectHandler implements ICommandHandler<ApproveRedirect> {
  constructor(
    private readonly crawls: Crawls,
    private readonly links: LinkFollower,
  ) {}

  async execute({ cause, task, url }: ApproveRedirect): Promise<void> {
    const { crawl: id, page } = pageOfTask(task) ?? { crawl: '', page: 0 };
    // A page that has ended is fetched again only when its user retries the task.
    const discovery = await this.crawls.read(id, ({ open, request }) => open.has(page) && request.discovery);
    if (!discovery) return;
    if (page > 0) {
      const { pages, disallowed } = await (await this.links.siteOf(id, discovery)).select([{ url, title: null }]);
      // The fetcher's own check of robots.txt comes next, and names the cause.
      if (disallowed.length > 0) return;
      if (pages.length === 0)
        throw new PageError('out_of_scope', `It redirects to ${url}, which the crawl leaves out.`);
    }
    const { result: isNew } = await this.crawls.decide(id, cause, (crawl) => redirectPage(crawl, page, url));
    if (!isNew) throw new PageError('duplicate', `It redirects to ${url}, which is another page of the crawl.`);
  }
}
