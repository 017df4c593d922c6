import type { EventsPage, LoggedEvent } from '../admin/event.contract.js';
import { admin } from './api.js';
import { attempt, type Child, find, h, localTime, muted } from './dom.js';

const TASK_ID = /^(t[\da-f]+|entry-\d+)$/;

/** A list of events that grows a page at a time. */
class EventList {
  private readonly list: HTMLElement;
  private readonly more: HTMLElement;
  private query = new URLSearchParams();
  private first?: LoggedEvent;

  constructor(
    selector: string,
    private readonly summarise: (event: LoggedEvent, first: LoggedEvent) => Child[],
  ) {
    this.list = find(selector, HTMLElement);
    this.more = find(`${selector}-more`, HTMLElement);
    this.more.onclick = () => attempt(() => this.load());
  }

  show(query: Record<string, string>): Promise<void> {
    [this.query, this.first] = [new URLSearchParams(query), undefined];
    this.list.replaceChildren();
    return this.load();
  }

  private async load(): Promise<void> {
    const { query } = this;
    this.more.hidden = true;
    const { items, next } = await admin<EventsPage>('GET', `events?${query}`);
    if (query !== this.query) return;
    this.list.append(...items.map((event) => entry(event, this.summarise(event, (this.first ??= event)))));
    this.more.hidden = next === null;
    if (next === null) return void (this.first ?? this.list.append(h('li', {}, muted('There are no such events.'))));
    query.set('cursor', next);
    // A search of a long log answers in stretches, some of them empty.
    if (items.length === 0) await this.load();
  }
}

const subject = find('#subject', HTMLInputElement);
const filters = find('#log-form', HTMLFormElement);

const log = new EventList('#log', ({ at, type, stream }) => [
  h('time', { dateTime: at }, localTime(at)),
  h('b', {}, type),
  streamLink(stream),
]);

const timeline = new EventList('#timeline', (event, first) => [
  h(
    'time',
    { dateTime: event.at, title: event.at },
    event === first ? localTime(event.at).slice(5) : elapsed(first, event),
  ),
  h('b', {}, event.type),
  h('span', { className: 'muted' }, gist(event)),
]);

export function showLog(): Promise<void> {
  const given = [...filters.querySelectorAll('input')].filter(({ value }) => value.trim());
  const query = given.map(({ name, value }) => [name, name === 'until' ? endOfSecond(value) : value] as const);
  return log.show({ ...Object.fromEntries(query), order: 'newest', limit: '15' });
}

export function showTimeline(): Promise<void> {
  const name = subject.value.trim();
  return timeline.show({ stream: TASK_ID.test(name) ? `task-${name}` : name, limit: '30' });
}

export function streamLink(stream: string): HTMLElement {
  return link(stream, subject, showTimeline);
}

function link(value: string, input: HTMLInputElement, show: () => Promise<void>): HTMLElement {
  const onclick = (click: Event): void => {
    click.preventDefault();
    input.value = value;
    input.scrollIntoView({ block: 'nearest' });
    attempt(show);
  };
  return h('button', { className: 'link', title: value, onclick }, value);
}

function entry(event: LoggedEvent, summary: Child[]): HTMLElement {
  const details = h(
    'details',
    { className: event.type.endsWith('Failed') ? 'failed' : '' },
    h('summary', {}, ...summary),
  );
  const fill = (): void => {
    const related = link(event.correlationId, find('[name=correlationId]', HTMLInputElement), showLog);
    details.append(
      h('p', { className: 'muted' }, 'Correlation', related),
      h('pre', {}, JSON.stringify(event, null, 2)),
    );
  };
  details.addEventListener('toggle', fill, { once: true });
  return h('li', {}, details);
}

function gist({ data, unreadable }: LoggedEvent): string {
  const fields = [unreadable, data.stage, data.reason, data.message, data.title ?? data.name ?? data.url, data.stages];
  return fields
    .flat()
    .filter((value) => typeof value === 'string')
    .join(' · ')
    .slice(0, 200);
}

function elapsed(first: LoggedEvent, { at }: LoggedEvent): string {
  const seconds = (Date.parse(at) - Date.parse(first.at)) / 1000;
  return seconds >= 0 && seconds < 600 ? `+${seconds.toFixed(3)} s` : localTime(at).slice(5);
}

function endOfSecond(local: string): string {
  return new Date(Date.parse(local) + 999).toISOString();
}
