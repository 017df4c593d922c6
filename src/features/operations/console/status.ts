import type { Page } from '../../../platform/http/fields.js';
import type { ProjectionStatus, SagaStatus } from '../projections/projection.contract.js';
import type { FailingFeed, JobView } from '../admin/work.contract.js';
import { admin } from './api.js';
import { button, type Child, find, h, localTime, muted, patch } from './dom.js';
import { streamLink } from './events.js';

const SHOWN = 50;
const HEADS = ['Name', 'State', 'Lag', 'Generation', ''];

/** Gives whether a rebuild is under way. */
export async function showConsumers(): Promise<boolean> {
  const [projections, sagas] = await Promise.all([
    admin<Page<ProjectionStatus>>('GET', 'projections'),
    admin<Page<SagaStatus>>('GET', 'sagas'),
  ]);
  const rows = [
    h('tr', {}, ...HEADS.map((head) => h('th', {}, head))),
    ...projections.items.flatMap((each) => rowsOf('projections', each, String(each.generation), rebuilding(each))),
    ...sagas.items.flatMap((each) => rowsOf('sagas', each, h('span', { className: 'muted' }, 'saga'), [])),
  ];
  patch(find('#projections', HTMLElement), [h('table', {}, ...rows)]);
  return projections.items.some(({ rebuild }) => rebuild);
}

export async function showFailures(): Promise<void> {
  await Promise.all([
    showList('#feeds', `feeds/failing?limit=${SHOWN}`, 'No feed is failing.', feedItem),
    showList('#jobs', `jobs?state=parked&limit=${SHOWN}`, 'No job is parked.', jobItem),
  ]);
}

export async function act(method: string, path: string, body?: object): Promise<void> {
  await admin(method, path, body);
  await Promise.all([showConsumers(), showFailures()]);
}

function rebuilding({ name, rebuild }: ProjectionStatus): Child[] {
  const path = `projections/${name}/rebuild`;
  if (!rebuild) return [button('Rebuild', name, () => act('POST', path))];
  return [
    h('progress', { value: rebuild.progress, ariaLabel: `The rebuild of ${name}` }),
    button('Cancel', name, () => act('DELETE', path)),
  ];
}

function rowsOf(role: string, status: SagaStatus | ProjectionStatus, generation: Child, actions: Child[]): Node[] {
  const { name, state, lag, stuck } = status;
  const cells = [name, h('span', { className: `state ${state}` }, state), lag.toLocaleString('en'), generation];
  const row = h('tr', {}, ...cells.map((cell) => h('td', {}, cell)), h('td', {}, ...actions));
  if (!stuck) return [row];

  const skip = async (): Promise<void> => {
    const reason = prompt(`Why may ${name} go on without this event? The log keeps your answer.`);
    if (reason !== null) await act('POST', `${role}/${name}/skip`, { event: stuck.event, reason });
  };
  const fault = h(
    'td',
    { colSpan: HEADS.length },
    h('p', { className: 'bad' }, stuck.error),
    h('p', { className: 'muted' }, `${stuck.type}, revision ${stuck.revision} of `, streamLink(stuck.stream)),
    button('Retry', name, () => act('POST', `${role}/${name}/retry`)),
    button('Skip', `${stuck.event} in ${name}`, skip),
  );
  return [row, h('tr', {}, fault)];
}

async function showList<Item>(selector: string, path: string, none: string, show: (item: Item) => Node): Promise<void> {
  const { items, next } = await admin<Page<Item>>('GET', path);
  const notes = items.length === 0 ? [none] : next ? [`These are the first ${SHOWN}. The API lists them all.`] : [];
  patch(find(selector, HTMLElement), [...items.map(show), ...notes.map(muted)]);
}

function feedItem({ id, url, title, error, subscribers, failingSince }: FailingFeed): Node {
  const facts = [url, `subscribers: ${subscribers}`, ...(failingSince ? [`since ${localTime(failingSince)}`] : [])];
  return item(title ?? `Feed ${id}`, error, facts.join(' · '), streamLink(`feed-${id}`));
}

function jobItem({ id, error, attempts }: JobView): Node {
  const retry = button('Retry', id, () => act('POST', `jobs/${encodeURIComponent(id)}/retry`));
  return item(id, error, `attempts: ${attempts}`, retry);
}

function item(title: string, error: string | null, facts: string, action: Node): Node {
  const about = h('div', {}, h('p', {}, title), h('p', { className: 'bad' }, error ?? ''), muted(facts));
  return h('div', { className: 'item' }, about, action);
}
