import { batch, signal } from '@preact/signals';
import type { Query } from '../../shared/api/client.js';
import { isTemporary } from '../../shared/api/errors.js';
import { api, reachable } from '../api/client.js';
import type { EntryPage } from '../api/types.js';
import { awaitsFirstFetch } from '../state/catalog.js';
import { entries, EntryStore, timeOf } from '../state/entries.js';
import { preferences } from '../state/preferences.js';
import { offlineList } from './offline-list.js';
import { endOf, filtersOf, type ListView } from './view.js';

const FIRST_PAGE = 50;
const LARGEST_PAGE = 1000;

/** The entries of a view, loaded page by page, and the user's place among them. An entry stays when it is marked. */
export class EntryList {
  readonly store: EntryStore;
  readonly ids = signal<string[]>([]);
  /** `partial` until the last page. An `offline` list holds only what is on this device. */
  readonly state = signal<'loading' | 'partial' | 'complete' | 'offline'>('loading');
  readonly error = signal<unknown>();
  /** The entry that keys act on. */
  readonly selected = signal<string | undefined>();
  /** How many entries would join the list if it were loaded again. */
  readonly newEntries = signal(0);
  scrollTop = 0;
  asOf?: string;

  private next: string | null = null;
  private loading?: Promise<void>;
  private order = 'newest';
  /** Counts the reloads, so that a page of an earlier one is dropped. */
  private generation = 0;
  private wasLoadedBeforeFirstFetch = false;

  constructor(readonly view: ListView) {
    this.store = view.on ? new EntryStore(endOf(view.on)) : entries;
    void this.reload();
  }

  reload(): Promise<void> {
    this.generation++;
    this.wasLoadedBeforeFirstFetch = awaitsFirstFetch.peek();
    this.order = preferences.peek().order;
    return (this.loading = this.loadPage(null));
  }

  /** Resolves when no page is loading. */
  settled(): Promise<void> {
    return this.loading ?? Promise.resolve();
  }

  loadMore(): Promise<void> {
    if (this.state.peek() !== 'partial') return this.settled();
    return (this.loading ??= this.loadPage(this.next));
  }

  /** Loads the text of the first entries in one request, so that they open at once, and offline. */
  async loadTexts(): Promise<void> {
    const first = this.ids.peek().slice(0, FIRST_PAGE);
    if (first.some((id) => this.store.peek(id)?.text !== 'current'))
      await this.ask({ limit: FIRST_PAGE, content: true });
  }

  /**
   * Counts new entries without moving the rows. A list just takes them if it has no rows, or if it was loaded before the
   * sources were first fetched and the user has yet to move in it.
   */
  async checkForNew(): Promise<void> {
    const state = this.state.peek();
    const ids = this.ids.peek();
    if (this.view.on || state === 'loading' || (state === 'partial' && this.order === 'oldest')) return;
    const isUntouched = this.scrollTop === 0 && this.selected.peek() === undefined;
    if (ids.length === 0 || (this.wasLoadedBeforeFirstFetch && isUntouched)) return this.reload();
    const { generation } = this;
    const { items } = await this.ask({ limit: FIRST_PAGE, order: 'newest' });
    const listed = new Set(this.ids.peek());
    const last = state === 'partial' ? this.store.peek(ids.at(-1) ?? '') : undefined;
    const unlisted = items.filter((entry) => !listed.has(entry.id) && (!last || timeOf(entry) > timeOf(last)));
    if (generation === this.generation) this.newEntries.value = unlisted.length;
  }

  private async ask(query: Query): Promise<EntryPage> {
    const askedAt = performance.now();
    const common = { ...filtersOf(this.view), at: this.store.at, order: this.order, content: false };
    const page = await api.get<EntryPage>('userfeeds', { ...common, ...query });
    this.store.receive(page.items, query.content ? 'current' : 'missing', askedAt);
    return page;
  }

  private async loadPage(cursor: string | null): Promise<void> {
    const { generation } = this;
    const earlier = cursor ? this.ids.peek() : [];
    const canUseCopy = !cursor && !this.view.on;
    try {
      // A request without a connection can take long to fail.
      if (canUseCopy && !reachable.peek()) await this.showCopy(generation);
      // Pages grow, so that the first is quick and a long scroll needs few.
      const page = await this.ask({ cursor, limit: Math.min(FIRST_PAGE + earlier.length * 3, LARGEST_PAGE) });
      if (generation !== this.generation) return;
      this.next = page.next;
      if (!cursor) this.asOf = page.asOf;
      this.show(
        [...new Set([...earlier, ...page.items.map(({ id }) => id)])],
        page.next ? 'partial' : 'complete',
        !cursor,
      );
    } catch (error) {
      if (canUseCopy && isTemporary(error) && !reachable.peek()) await this.showCopy(generation);
      else if (generation === this.generation) this.error.value = error;
    } finally {
      if (generation === this.generation) this.loading = undefined;
    }
  }

  private async showCopy(generation: number): Promise<void> {
    const ids = await offlineList(filtersOf(this.view));
    if (generation === this.generation) this.show(this.order === 'oldest' ? ids.reverse() : ids, 'offline', true);
  }

  private show(ids: string[], state: 'partial' | 'complete' | 'offline', isFirstPage: boolean): void {
    batch(() => {
      this.ids.value = ids;
      this.state.value = state;
      this.error.value = undefined;
      if (isFirstPage) this.newEntries.value = 0;
    });
  }
}
