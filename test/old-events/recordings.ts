import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import type { Feedlog } from '../support/feedlog.js';
import { until } from '../support/until.js';
import { READER } from './story.js';

export const FOLDER = fileURLToPath(new URL('./recordings/', import.meta.url));

/** Each is `NAME.ndjson`, a log as `feedlog log export` writes one, and `NAME.json`, what its version answered from it. */
export function recordings() {
  return readdirSync(FOLDER).flatMap((file) => /^(\d+)\.ndjson$/.exec(file)?.[1] ?? []);
}

export async function consumersOf({ operator }: Feedlog) {
  return [...(await operator.list('/admin/projections')), ...(await operator.list('/admin/sagas'))];
}

export function settled(feedlog: Feedlog) {
  return until(
    async () =>
      (await consumersOf(feedlog)).every(({ lag, stuck }) => lag === 0 || stuck) &&
      (await feedlog.operator.list('/admin/jobs')).length === 0,
  );
}

export async function logIn({ anonymous }: Feedlog) {
  return anonymous.as((await anonymous.ok('POST', '/token', READER)).token);
}

/** By path, less what differs from one server or moment to the next. */
export async function answersOf(feedlog: Feedlog, paths: string[]) {
  const reader = await logIn(feedlog);
  const answers = await Promise.all(paths.map(async (path) => [path, await reader.ok('GET', path)]));
  for (const [, answer] of answers) delete answer.exportedAt;
  return JSON.parse(JSON.stringify(Object.fromEntries(answers)).replaceAll(`${feedlog.url}/`, '/'));
}
