import { Module } from '@nestjs/common';
import { History } from '../../platform/history/history.js';
import { handlersIn } from '../../platform/primitives/providers.js';
import { CrawlPagesModel } from './crawl/crawl-page.projection.js';
import { CrawlsModel } from './crawl/crawl.projection.js';
import { Crawls } from './crawl/crawls.js';
import * as pageQueries from './requests/crawl-page.queries.js';
import * as commands from './requests/crawl.commands.js';
import { CrawlController } from './requests/crawl.controller.js';
import * as queries from './requests/crawl.queries.js';
import { MapSiteHandler } from './requests/map.commands.js';
import { CrawlJob } from './running/crawl.job.js';
import { ContinueCrawlHandler, CrawlSaga } from './running/crawl.saga.js';
import { LinkFollower } from './running/link-follower.js';
import { PageTasks } from './running/page-tasks.js';
import { WaitUntilCountedHandler } from './running/counted-task.commands.js';
import { ApproveRedirectHandler } from './running/redirect.commands.js';

@Module({
  controllers: [CrawlController],
  providers: [
    Crawls,
    CrawlsModel,
    CrawlPagesModel,
    History,
    CrawlSaga,
    ContinueCrawlHandler,
    CrawlJob,
    LinkFollower,
    PageTasks,
    ApproveRedirectHandler,
    WaitUntilCountedHandler,
    MapSiteHandler,
    ...handlersIn(commands, queries, pageQueries),
  ],
})
export class CrawlingModule {}
