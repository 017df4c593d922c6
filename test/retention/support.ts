import type { Client } from '../support/client.js';
import type { Feedlog } from '../support/feedlog.js';
import { until } from '../support/until.js';

export const DAY = 86_400_000;

export const prune = ({ operator }: Feedlog, olderThanDays: number, dryRun = false) =>
  operator.ok('POST', '/admin/prune', { olderThanDays, dryRun });

export const titles = async (user: Client, path: string) => (await user.list(path)).map(({ title }) => title);

/** The differences of each projection from a replay of the log. */
export async function differences({ operator }: Feedlog) {
  const found = [];
  for (const { name } of await operator.list('/admin/projections')) {
    const path = `/admin/projections/${name}/verify`;
    const { status, body } = await operator.send('POST', path);
    // A jump of the clock brings on the rebuild that follows a removal, which may take over during a check.
    const result = status === 409 ? await operator.ok('POST', path) : body;
    found.push(...result.differences.map((difference) => ({ name, ...difference })));
  }
  return found;
}

export async function rebuild({ operator }: Feedlog) {
  const generations = async () => (await operator.list('/admin/projections')).map(({ generation }) => generation);
  const before = await generations();
  await operator.ok('POST', '/admin/projections/rebuild');
  await until(async () => (await generations()).every((generation, index) => generation > before[index]), 60_000);
}

/** Applies `/changes` to a set of entry ids, as an app would. */
export async function sync(user: Client, copy = { ids: new Set<string>(), cursor: '' }) {
  for (let more = true; more;) {
    const page = await user.ok('GET', `/changes?limit=7${copy.cursor && `&cursor=${copy.cursor}`}`);
    for (const id of page.removed.entries) copy.ids.delete(id);
    for (const { id } of page.entries) copy.ids.add(id);
    [copy.cursor, more] = [page.cursor, page.more];
  }
  return copy;
}
