import { Module } from '@nestjs/common';
import { History } from '../http/history.js';
import { handlersIn } from '../kernel/providers.js';
import { Quota } from './quota.js';
import { RunningWork } from './running-work.js';
import { ScrapeController } from './scrape.controller.js';
import { StepTools } from './steps/step-tools.js';
import { stepJobs } from './steps/step.job.js';
import { Steps } from './steps/steps.js';
import * as subjectCommands from './subject.commands.js';
import * as dataQueries from './task-data.queries.js';
import * as commands from './task.commands.js';
import { TasksModel } from './task.projection.js';
import * as queries from './task.queries.js';
import { ContinueTaskHandler, DropJobsHandler, TaskSaga } from './task.saga.js';
import { Tasks } from './tasks.js';
import { WebhookSecrets } from './webhooks/webhook-secrets.js';
import { WebhookJob } from './webhooks/webhook.job.js';

@Module({
  controllers: [ScrapeController],
  providers: [
    Tasks,
    TasksModel,
    History,
    Quota,
    TaskSaga,
    ContinueTaskHandler,
    DropJobsHandler,
    RunningWork,
    StepTools,
    Steps,
    ...stepJobs,
    WebhookSecrets,
    WebhookJob,
    ...handlersIn(commands, queries, subjectCommands, dataQueries),
  ],
})
export class ScrapingModule {}
