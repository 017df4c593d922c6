import { batch, computed, signal } from '@preact/signals';
import { api } from '../api/client.js';
import type { Category, Label, Source, Unread } from '../api/types.js';
import { copiedSidebar, copySidebar } from './offline-copy.js';
import { outbox } from './outbox.js';

interface Catalog {
  sources: Source[];
  categories: Category[];
}

interface Counts {
  /** By the source's id. */
  unread: Partial<Record<string, number>>;
  labels: Label[];
}

/** What the sidebar lists. Undefined until it has loaded. */
export const catalog = signal<Catalog | undefined>();
const counts = signal<Counts | undefined>();

export const sources = computed(() => catalog.value?.sources ?? []);
export const categories = computed(() => catalog.value?.categories ?? []);
export const labels = computed(() => counts.value?.labels ?? []);
export const sourcesById = computed(() => new Map(sources.value.map((source) => [source.id, source])));
export const totalUnread = computed(() => unreadIn(sources.value));
/** Whether some sources have yet to be fetched for the first time, as after an upload of OPML. */
export const awaitsFirstFetch = computed(() =>
  sources.value.some(({ lastFetchedAt, error, paused }) => !lastFetchedAt && !error && !paused),
);

/** When the shown catalog and counts were asked for, so that a slow answer does not replace a later one. */
const askedAt = { catalog: 0, counts: 0 };

export function sourcesIn(category: number | null): Source[] {
  return sources.value.filter((source) => source.category === category);
}

export function unreadIn(some: Source[]): number {
  const unread = counts.value?.unread ?? {};
  return some.reduce((sum, { id }) => sum + (unread[id] ?? 0), 0);
}

function showCounts(shown: Counts, at: number): void {
  askedAt.counts = at;
  copySidebar('counts', (counts.value = shown));
}

/** Moves a source's count at once, ahead of the server's. */
export function addToUnread(source: string, added: number): void {
  const shown = counts.peek();
  if (!shown) return;
  showCounts(
    { ...shown, unread: { ...shown.unread, [source]: Math.max(0, (shown.unread[source] ?? 0) + added) } },
    performance.now(),
  );
}

export async function loadCounts(): Promise<void> {
  const now = performance.now();
  const lacksMarks = outbox.size.peek() > 0;
  const [unread, labels] = await Promise.all([api.get<Unread>('unread'), api.all<Label>('labels')]);
  if (counts.peek() && (lacksMarks || askedAt.counts > now)) return;
  showCounts({ unread: unread.sources, labels }, now);
}

export async function loadCatalog(): Promise<void> {
  const now = performance.now();
  const [sources, categories] = await Promise.all([
    api.all<Source>('source'),
    api.all<Category>('categories'),
    loadCounts(),
  ]);
  if (askedAt.catalog > now) return;
  askedAt.catalog = now;
  copySidebar('catalog', (catalog.value = { sources, categories }));
}

/** Shows what this device had last, until the server answers. */
export async function loadCopiedCatalog(): Promise<void> {
  const copies = await Promise.all([copiedSidebar<Catalog>('catalog'), copiedSidebar<Counts>('counts')]);
  batch(() => {
    catalog.value ??= copies[0];
    counts.value ??= copies[1];
  });
}
