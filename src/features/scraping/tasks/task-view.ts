import type { ResultName, TaskView } from './task.contract.js';
import { statusOf, stepsOf, type Task } from './task.js';

const UNSCRAPED = { status: 'skipped', reason: 'The page could not be scraped.' } as const;

/** The results that exist, each with its revision in the task's stream. */
export function resultsOf(task: Task): [ResultName, number][] {
  return stepsOf(task).flatMap(([name, { revision }]): [ResultName, number][] =>
    revision === undefined ? [] : [[name === 'scrape' ? 'content' : name, revision]],
  );
}

export function viewOf(task: Task, origin: string): TaskView {
  const { request, createdAt, updatedAt } = task;
  const status = statusOf(task);
  const view: TaskView = {
    taskId: request.task,
    url: request.url,
    status,
    stages: {},
    results: {},
    createdAt,
    updatedAt,
  };
  for (const [name, { status: state, reason, code }] of stepsOf(task)) {
    if (name !== 'scrape')
      view.stages[name] = task.steps.scrape.status === 'failed' ? UNSCRAPED : { status: state, reason };
    if (status === 'failed' && code && reason) view.error ??= { stage: name, code, message: reason };
  }
  for (const [name] of resultsOf(task)) view.results[name] = `${origin}/scrape/${request.task}/results/${name}`;
  return view;
}
