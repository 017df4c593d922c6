import { given } from '../../../../test/support/given.js';
import { claimKey } from '../requests/idempotency-key.js';
import { endStep, scrapeEntry, startStep } from './task.decisions.js';
import type { ScrapeRequest, StepName, TaskEvent } from './task.events.js';
import { dueSteps, statusOf, taskAggregate } from './task.js';

const request = (stages: ScrapeRequest['stages'], share = 'polls') =>
  ({ task: 'entry-1', subject: 'entry-1', user: null, url: 'http://127.0.0.1/', stages, share }) as ScrapeRequest;
const FAILURE = { failure: { code: 'timeout', message: 'Late.' } };
const page = (language: string) => ({ result: { language } });

/** A task that takes the events of each decision. */
function started(stages: ScrapeRequest['stages']) {
  const events: TaskEvent[] = scrapeEntry(undefined, request(stages), false);
  const state = () => given(taskAggregate, ...events)!;
  const take = (more: TaskEvent[]) => {
    events.push(...more);
    return more.map(({ type }) => type);
  };
  return {
    state,
    due: () => dueSteps(state()).map(([name]) => name),
    ask: (asked: ScrapeRequest, retry = false) => take(scrapeEntry(state(), asked, retry)),
    end: (step: StepName, outcome: Parameters<typeof endStep>[2], round = state().steps[step]!.round) =>
      take(endStep(state(), { task: 'entry-1', step, round }, outcome)),
  };
}

it('starts the stages together, but for a sentiment that needs the translation', () => {
  const due = (language: string) => {
    const task = started(['seoKeywords', 'sentimentAnalysis', 'translation']);
    expect(task.due()).toEqual(['scrape']);
    task.end('scrape', page(language));
    return task.due();
  };
  expect(due('en')).toEqual(['seoKeywords', 'sentimentAnalysis', 'translation']);
  expect(due('es')).toEqual(['seoKeywords', 'translation']);
});

it('ends a step once, and fails the task only when every stage has ended', () => {
  const task = started(['seoKeywords', 'translation']);
  task.end('scrape', page('en'));
  expect(task.end('scrape', FAILURE)).toEqual([]);
  task.end('translation', FAILURE);
  expect(statusOf(task.state())).toBe('in_progress');
  task.end('seoKeywords', { result: {} });
  expect(statusOf(task.state())).toBe('failed');
});

it('adds only what an entry lacks, and what was skipped for want of it', () => {
  const task = started(['sentimentAnalysis']);
  task.end('scrape', page('es'));
  task.end('sentimentAnalysis', { skipped: 'Not English.' });
  expect(task.ask(request(['sentimentAnalysis']))).toEqual([]);
  expect(task.ask(request(['translation']))).toEqual(['ProcessingStagesAdded']);
  expect(task.due()).toEqual(['translation']);
  task.end('translation', { result: {} });
  expect(task.due()).toEqual(['sentimentAnalysis']);
});

it("redoes an entry's failure only when told to, and ignores the earlier round's work", () => {
  const task = started([]);
  task.end('scrape', FAILURE);
  expect(task.ask(request([]))).toEqual([]);
  expect(task.ask(request([]), true)).toEqual(['TaskRetried']);
  expect(task.end('scrape', FAILURE, 0)).toEqual([]);
  expect(task.due()).toEqual(['scrape']);
});

it("retries an entry's scrape at its corrected link", () => {
  const task = started([]);
  task.end('scrape', FAILURE);
  task.ask({ ...request([]), url: 'http://127.0.0.1/corrected' }, true);
  expect(task.state().request.url).toBe('http://127.0.0.1/corrected');
});

it.each([
  ['Apertium has no such pair.', ['translation']],
  ['The page is already in the target language, Spanish.', []],
])('on demand, takes a translation that was skipped as "%s" to leave %j due', (skipped, due) => {
  const task = started(['translation']);
  task.end('scrape', page('es'));
  task.end('translation', { skipped });
  task.ask(request(['translation']), true);
  expect(task.due()).toEqual(due);
});

it('leaves a task that still waits as it is when it is asked for on demand', () => {
  const task = started([]);
  expect(task.ask(request([], 'on-demand'), true)).toEqual([]);
  expect(startStep(task.state(), { task: 'entry-1', step: 'scrape', round: 0 })).toHaveLength(1);
});

it('frees an idempotency key when its time is up', () => {
  const claim = { tasks: ['t1'], until: 1000 };
  expect(claimKey(claim, ['t2'], 999)).toEqual([]);
  expect(claimKey(claim, ['t2'], 1000)).toEqual([{ type: 'IdempotencyKeyClaimed', data: { tasks: ['t2'] } }]);
});
