import { useMemo } from 'preact/hooks';
import type { EventsPage, LoggedEvent } from '../../../features/operations/admin/event.contract.js';
import type { Query } from '../../shared/api/client.js';
import type { Loaded } from '../../shared/api/use-loaded.js';
import { admin } from '../server/admin.js';
import { usePolled } from '../server/use-polled.js';

const PAGE_SIZE = 30;
const MAX_FOLLOWED = 1000;

export interface EventList {
  events: LoggedEvent[];
  /** The cursor to the next page. It is undefined before the first page, and null after the last. */
  next?: string | null;
  /** The cursor to events that are appended later. */
  newer?: string | null;
}

/** The events that match `query`, a page more at each call of `showMore`. With `follow`, new events join them. */
export function useEvents(query: Query, follow: boolean): Loaded<EventList> & { showMore: () => void } {
  const state = useMemo<{ list: EventList; wantsPage: boolean }>(
    () => ({ list: { events: [] }, wantsPage: true }),
    [JSON.stringify(query)],
  );
  const load = async (signal: AbortSignal): Promise<EventList> => {
    const list = state.wantsPage
      ? await withNextPage(state.list, query, signal)
      : await withNewer(state.list, follow ? query : undefined, signal);
    signal.throwIfAborted();
    // A page that failed is still wanted, so the next poll asks for it again.
    Object.assign(state, { list, wantsPage: false });
    return { ...list };
  };
  const loaded = usePolled(load, [query]);
  const showMore = (): void => {
    state.wantsPage = true;
    loaded.reload();
  };
  return { ...loaded, showMore };
}

async function withNextPage(list: EventList, query: Query, signal: AbortSignal): Promise<EventList> {
  let { next, newer } = list;
  // A search of a long log answers in stretches, some of them empty.
  for (;;) {
    const page = await admin.get<EventsPage>('admin/events', { ...query, limit: PAGE_SIZE, cursor: next }, signal);
    newer ??= page.newer;
    next = page.next;
    if (page.items.length > 0 || next === null) return { events: [...list.events, ...page.items], next, newer };
  }
}

async function withNewer(list: EventList, query: Query | undefined, signal: AbortSignal): Promise<EventList> {
  if (!query || !list.newer) return list;
  const asked = { ...query, order: 'oldest', limit: MAX_FOLLOWED, cursor: list.newer };
  const { items, next, newer } = await admin.get<EventsPage>('admin/events', asked, signal);
  const events = query.order === 'newest' ? [...items.reverse(), ...list.events] : [...list.events, ...items];
  return { events, next: list.next, newer: next ?? newer };
}
