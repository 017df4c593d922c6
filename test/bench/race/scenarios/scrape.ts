import assert from 'node:assert/strict';
import pLimit from 'p-limit';
import { round } from '../figures.js';
import type { FeedlogRace } from './race.js';

/** Translation is left out: its time is that of an outside program or service. */
const stages = ['seoKeywords', 'sentimentAnalysis'];
const ONE_BY_ONE = 5;

interface Task {
  status: string;
  results: Record<string, string>;
}

export async function scrape(race: FeedlogRace) {
  const { feeds, meter } = race;
  const siteOf = (page: number) => feeds[page % feeds.length]!.site;
  const submit = async (page: number) =>
    (await race.post<{ taskId: string }>('/scrape', { url: `${siteOf(page)}pages/${page}`, stages })).taskId;

  async function completed(id: string, start?: number) {
    let task!: Task;
    const ended = async () => ['completed', 'failed'].includes((task = await race.get<Task>(`/scrape/${id}`)).status);
    await race.until('a scrape task', ended, start);
    assert.equal(task.status, 'completed', JSON.stringify(task));
    return task;
  }

  await race.measureRepeated('scrape/one', ONE_BY_ONE, async (page) => completed(await submit(page)));

  const pages = Array.from({ length: race.sized(200) }, (_, i) => ONE_BY_ONE + i);
  const tasks: Task[] = [];
  await meter.measure('scrape/many', async (start) => {
    for (const id of await pLimit(16).map(pages, submit)) tasks.push(await completed(id, start));
    return { tasks: tasks.length, perSecond: round((tasks.length * 1e3) / (performance.now() - start), 1) };
  });

  for (const [i, { results }] of tasks.entries()) {
    const result = <T>(name: string) => race.get<T>(new URL(results[name]!).pathname);
    const { title, text } = await result<{ title: string; text: string }>('content');
    assert(title.endsWith(` ${pages[i]}`) && text.length > 1000 && !text.includes('boilerplate'), `Misread: ${title}`);
    assert((await result<{ keywords: unknown[] }>('seoKeywords')).keywords.length >= 10, `Few keywords: ${title}`);
    assert.match((await result<{ label: string }>('sentimentAnalysis')).label, /^(positive|neutral|negative)$/);
  }
}
