import { setTimeout as sleep } from 'node:timers/promises';
import type {
  ProjectionStatus,
  SagaStatus,
  Verification,
} from '../../features/operations/projections/projection.contract.js';
import type { Admin } from './admin.js';
import { FOUND_FAULT, print, table } from './output.js';
import { ProgressBar } from './progress-bar.js';

const POLL_MS = 250;
/** How long `retry` and `skip` wait to see a consumer get past its event. */
const FREEING_MS = 5000;

type Status = (ProjectionStatus & { role: 'projection' }) | (SagaStatus & { role: 'saga' });

export async function status(admin: Admin): Promise<void> {
  await show(admin, await everyConsumer(admin));
}

export async function rebuild(admin: Admin, names: string[], { wait }: { wait: boolean }): Promise<void> {
  const before = await chosen(admin, names);
  // Rebuilds that start together read the log only once.
  if (names.length === 0) await admin.call('POST', '/admin/projections/rebuild');
  for (const name of names) await admin.call('POST', `/admin/projections/${name}/rebuild`);
  const after = await (wait ? rebuilt(admin, names) : chosen(admin, names));
  await show(
    admin,
    after.map((each) => ({ ...each, role: 'projection' })),
  );
  const cancelled = after.filter(
    ({ generation, rebuild }, index) => !rebuild && generation === before[index]?.generation,
  );
  if (cancelled.length > 0) throw new Error(`The rebuild of ${namesOf(cancelled)} was cancelled.`);
}

export async function cancel(admin: Admin, names: string[]): Promise<void> {
  const rebuilding = (await chosen(admin, names)).filter(({ rebuild }) => rebuild || names.length > 0);
  if (rebuilding.length === 0) throw new Error('Nothing is being rebuilt.');
  for (const { name } of rebuilding) await admin.call('DELETE', `/admin/projections/${name}/rebuild`);
  await admin.report({ cancelled: rebuilding.map(({ name }) => name) }, [
    `Cancelled the rebuild of ${namesOf(rebuilding)}.`,
  ]);
}

export async function verify(admin: Admin, names: string[]): Promise<void> {
  const results: Verification[] = [];
  for (const { name } of await chosen(admin, names)) {
    const result = await admin.call<Verification>('POST', `/admin/projections/${name}/verify`, { slow: true });
    results.push(result);
    if (result.different > 0) process.exitCode = FOUND_FAULT;
    if (!admin.json) await print(verdict(result));
  }
  await admin.report(results, []);
}

export function retry(admin: Admin, name: string): Promise<void> {
  return free(admin, name, 'retry');
}

export function skip(admin: Admin, name: string, event: string, { reason }: { reason: string }): Promise<void> {
  return free(admin, name, 'skip', { event, reason });
}

async function free(admin: Admin, name: string, action: string, body?: object): Promise<void> {
  const current = async (): Promise<Status[]> => only(await everyConsumer(admin), [name]);
  let found = await current();
  const event = found[0]?.stuck?.event;
  await admin.call('POST', `/admin/${found[0]?.role}s/${name}/${action}`, { body });
  for (const began = Date.now(); event && found[0]?.stuck?.event === event && Date.now() - began < FREEING_MS;) {
    await sleep(POLL_MS);
    found = await current();
  }
  await show(admin, found);
}

/** Waits until each rebuild is live, stuck or cancelled. */
async function rebuilt(admin: Admin, names: string[]): Promise<ProjectionStatus[]> {
  const bar = new ProgressBar();
  try {
    for (; ; await sleep(POLL_MS)) {
      const all = await chosen(admin, names);
      const running = all.filter(({ rebuild }) => rebuild && !rebuild.stuck);
      if (running.length === 0) return all;
      bar.show(namesOf(running), all.reduce((sum, { rebuild }) => sum + (rebuild?.progress ?? 1), 0) / all.length);
    }
  } finally {
    bar.close();
  }
}

async function everyConsumer(admin: Admin): Promise<Status[]> {
  const [projections, sagas] = await Promise.all([chosen(admin, []), admin.list<SagaStatus>('/admin/sagas')]);
  return [
    ...projections.map((each): Status => ({ ...each, role: 'projection' })),
    ...sagas.map((each): Status => ({ ...each, role: 'saga' })),
  ];
}

async function chosen(admin: Admin, names: string[]): Promise<ProjectionStatus[]> {
  return only(await admin.list<ProjectionStatus>('/admin/projections'), names);
}

/** No names means all. */
function only<Named extends { name: string }>(all: Named[], names: string[]): Named[] {
  const unknown = names.find((wanted) => !all.some(({ name }) => name === wanted));
  if (unknown !== undefined) throw new Error(`"${unknown}" is none of these: ${namesOf(all)}.`);
  return all.filter(({ name }) => names.length === 0 || names.includes(name));
}

function namesOf(all: { name: string }[]): string {
  return all.map(({ name }) => name).join(', ');
}

async function show(admin: Admin, all: Status[]): Promise<void> {
  const rows = all.map((each) => {
    const { generation = null, rebuild = null } = each.role === 'projection' ? each : {};
    const progress = rebuild && `${Math.floor(rebuild.progress * 100)}%`;
    return [each.name, each.role, each.state, each.lag, generation, progress];
  });
  const faults = all.flatMap(({ name, stuck }) =>
    stuck
      ? [
          '',
          `${name} is stuck since ${stuck.since} on event ${stuck.event}`,
          `  ${stuck.type}, revision ${stuck.revision} of ${stuck.stream}`,
          `  ${stuck.error}`,
        ]
      : [],
  );
  if (faults.length > 0) process.exitCode = FOUND_FAULT;
  await admin.report(all, [...table(['NAME', 'ROLE', 'STATE', 'LAG', 'GENERATION', 'REBUILT'], rows), ...faults]);
}

function verdict({ name, events, different, differences }: Verification): string[] {
  return [
    `${name}: ${different === 0 ? 'no differences' : `${different} different`} (events replayed: ${events})`,
    ...differences.flatMap(({ id, kind, fields }) => [
      `  ${id} is ${kind}`,
      ...fields.map(
        ({ field, live, replayed }) => `    ${field} is ${live ?? 'absent'}, and the log gives ${replayed ?? 'none'}`,
      ),
    ]),
    ...(different > differences.length ? [`  and ${different - differences.length} more`] : []),
  ];
}
