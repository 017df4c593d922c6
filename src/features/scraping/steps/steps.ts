import { Injectable } from '@nestjs/common';
import type { Attempt } from '../../../platform/jobs/job.js';
import type { Screenshot } from '../common/screenshot.js';
import { type packContent, STORED_CONTENT } from '../common/stored-content.js';
import { type StageName, STAGES } from '../stages/stages.js';
import type { Outcome } from '../tasks/task.decisions.js';
import type { StepName } from '../tasks/task.events.js';
import { inputsOf, type Task } from '../tasks/task.js';
import { Tasks } from '../tasks/tasks.js';
import { PageReader } from './page-reader.js';
import { StepTools } from './step-tools.js';

/** The work of each step. A failure is thrown, as a `StepError` when its cause is known. */
@Injectable()
export class Steps {
  constructor(
    private readonly tools: StepTools,
    private readonly tasks: Tasks,
    private readonly pages: PageReader,
  ) {}

  async perform(task: Task, step: StepName, attempt: Attempt): Promise<Outcome> {
    if (step !== 'scrape') return this.process(task, step, attempt);
    const content = await this.pages.content(task, attempt);
    // An entry shows no list of links, which is often as large as its text.
    if (task.request.subject !== null && content.metadata) content.metadata.links = [];
    const inWorker = this.tools.workersOf(attempt.owner, attempt.signal);
    return { result: await inWorker<typeof packContent>(STORED_CONTENT, 'packContent', content) };
  }

  private async process(task: Task, stage: StageName, attempt: Attempt): Promise<Outcome> {
    const { owner, signal } = attempt;
    const { targetLanguage } = task.request;
    // An entry's task can gain stages after its request.
    const stages = Object.keys(task.steps).filter((step) => step !== 'scrape');
    const { content, ...earlier } = await this.tasks.results(task, ['content', ...inputsOf(task, stage)]);
    if (!content) throw new Error('A stage was started before its page was scraped.');
    const tools = {
      inWorker: this.tools.workersOf(owner, signal),
      translator: this.tools.translator,
      takeScreenshot: (): Promise<Screenshot> => this.pages.screenshot(task, attempt),
    };
    const result = await STAGES[stage].run({ content, targetLanguage, stages, earlier, signal, ...tools });
    return 'skipped' in result ? { skipped: result.skipped } : { result };
  }
}
