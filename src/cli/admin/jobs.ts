import { messageOf } from '../../platform/primitives/problems.js';
import type { JobView } from '../../features/operations/admin/work.contract.js';
import type { Admin } from './admin.js';
import { table } from './output.js';

export async function list(admin: Admin, { state, kind }: { state?: string; kind?: string }): Promise<void> {
  const jobs = await admin.list<JobView>('/admin/jobs', { state, kind });
  const rows = jobs.map(({ id, state, attempts, dueAt, error }) => [id, state, attempts, dueAt, error]);
  await admin.report(jobs, table(['ID', 'STATE', 'ATTEMPTS', 'DUE', 'ERROR'], rows));
}

/** If one job cannot be retried, the others still are. */
export async function retry(admin: Admin, given: string[], { parked }: { parked?: boolean }): Promise<void> {
  if (given.length === 0 && !parked) throw new Error('Name the jobs to retry, or give --parked.');
  const found = parked ? await admin.list<JobView>('/admin/jobs', { state: 'parked' }) : [];
  const [retried, refusals]: [string[], string[]] = [[], []];
  for (const id of new Set([...given, ...found.map((job) => job.id)])) {
    await admin.call('POST', `/admin/jobs/${encodeURIComponent(id)}/retry`).then(
      () => retried.push(id),
      (error: unknown) => refusals.push(`${id}: ${messageOf(error)}`),
    );
  }
  await admin.report({ retried }, [`Jobs made due: ${retried.length}`]);
  if (refusals.length > 0) throw new Error(refusals.join('\n'));
}
