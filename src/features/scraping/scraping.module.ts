import { Module } from '@nestjs/common';
import { History } from '../../platform/history/history.js';
import { handlersIn } from '../../platform/primitives/providers.js';
import * as crawlCommands from './for-crawls/crawl-task.commands.js';
import * as crawlQueries from './for-crawls/crawl-task.queries.js';
import * as siteQueries from './for-crawls/site.queries.js';
import { Quota } from './requests/quota.js';
import { RunningWork } from './tasks/running-work.js';
import { ScrapeController } from './requests/scrape.controller.js';
import { PageReader } from './steps/page-reader.js';
import { StepTools } from './steps/step-tools.js';
import { stepJobs } from './steps/step.job.js';
import { TaskJobs } from './steps/task-jobs.js';
import { Steps } from './steps/steps.js';
import * as entryCommands from './requests/entry-task.commands.js';
import * as dataQueries from './requests/task-data.queries.js';
import * as commands from './requests/task.commands.js';
import { TasksModel } from './tasks/task.projection.js';
import * as queries from './requests/task.queries.js';
import { ContinueTaskHandler, DropJobsHandler, TaskSaga } from './steps/task.saga.js';
import { TaskEndings } from './tasks/task-endings.js';
import { Tasks } from './tasks/tasks.js';
import * as watchHandlers from './watching/watch.handlers.js';
import { WebhookSecrets } from './webhooks/webhook-secrets.js';
import { SendWebhookHandler } from './webhooks/webhook.commands.js';
import { WebhookJob } from './webhooks/webhook.job.js';
import * as allTasksQueries from './requests/all-tasks.queries.js';

@Module({
  controllers: [ScrapeController],
  providers: [
    ...handlersIn(crawlCommands, crawlQueries, siteQueries),
    Tasks,
    TaskEndings,
    TasksModel,
    History,
    Quota,
    TaskJobs,
    TaskSaga,
    ContinueTaskHandler,
    DropJobsHandler,
    RunningWork,
    StepTools,
    PageReader,
    Steps,
    ...stepJobs,
    WebhookSecrets,
    WebhookJob,
    SendWebhookHandler,
    ...handlersIn(allTasksQueries, commands, queries, entryCommands, dataQueries, watchHandlers),
  ],
})
export class ScrapingModule {}
