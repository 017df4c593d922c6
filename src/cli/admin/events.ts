import { setTimeout as sleep } from 'node:timers/promises';
import type { EventsPage, LoggedEvent } from '../../features/operations/admin/event.contract.js';
import type { Admin } from './admin.js';
import { print } from './output.js';
import { userIdOf } from './user-id.js';

const PAGE = 1000;
const POLL_MS = 500;
const SHOWN_CHARACTERS = 160;
/** An actor as the log has it. An id is not looked up, since its account may be erased, or MongoDB may be down. */
const LOGGED_ACTOR = /^(operator|u[\da-f]{24})$/;

interface Options {
  type?: string;
  actor?: string;
  correlationId?: string;
  since?: string;
  until?: string;
  newest?: boolean;
  limit?: number;
}

export async function show(admin: Admin, stream: string | undefined, given: Options): Promise<void> {
  const options = await withActorId(admin, given);
  for await (const { items } of pages(admin, stream, options)) await printEvents(admin, items);
}

export async function tail(admin: Admin, stream: string | undefined, given: Options): Promise<void> {
  const options = await withActorId(admin, given);
  const latest: LoggedEvent[] = [];
  let cursor: string | null = null;
  for await (const { items, newer } of pages(admin, stream, { ...options, newest: true })) {
    latest.push(...items);
    cursor ??= newer;
  }
  await printEvents(admin, latest.reverse());
  for (; cursor; await sleep(POLL_MS)) {
    for await (const { items, newer } of pages(admin, stream, { ...options, limit: Infinity }, cursor)) {
      await printEvents(admin, items);
      cursor = newer;
    }
  }
  throw new Error('This stream has been erased.');
}

async function withActorId(admin: Admin, options: Options): Promise<Options> {
  const { actor } = options;
  return actor === undefined || LOGGED_ACTOR.test(actor)
    ? options
    : { ...options, actor: await userIdOf(admin, actor) };
}

async function* pages(
  admin: Admin,
  stream: string | undefined,
  { type, actor, correlationId, since, until, newest, limit = Infinity }: Options,
  cursor: string | null = null,
): AsyncGenerator<EventsPage> {
  const filters = { stream, type, actor, correlationId, since, until, order: newest ? 'newest' : 'oldest' };
  let left = limit;
  do {
    const query = { ...filters, cursor, limit: Math.min(PAGE, left || 1) };
    const page: EventsPage = await admin.call('GET', '/admin/events', { query });
    yield { ...page, items: page.items.slice(0, left) };
    [cursor, left] = [page.next, left - page.items.length];
  } while (cursor && left > 0);
}

/** One line for each, also as JSON. */
function printEvents({ json }: Admin, events: LoggedEvent[]): Promise<void> {
  return print(events.map((event) => (json ? JSON.stringify(event) : summary(event))));
}

function summary({ at, stream, revision, type, data, unreadable }: LoggedEvent): string {
  const text = unreadable ?? JSON.stringify(data);
  return `${at} ${stream}@${revision} ${type} ${text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}…` : text}`;
}
