import { changesSchema } from '../../../src/features/reading/changes/changes.contract.js';
import type { Client } from '../client.js';

type Item = Record<string, unknown> & { id: string | number };
const byId = (items: Item[]) => Object.fromEntries(items.map((item) => [item.id, item]));
const without = (fields: string[]) => (item: Item) =>
  Object.fromEntries(Object.entries(item).filter(([field]) => !fields.includes(field))) as Item;

/** What the ordinary lists show, less the fields that docs/sync.md says are left out. */
export async function readAfresh(user: Client) {
  const labels = (await user.list('/labels')).map(({ name }) => `label=${encodeURIComponent(name)}`);
  const entries = await Promise.all(
    ['', 'is_starred=true', 'is_bookmarked=true', ...labels].map((filter) =>
      user.list(`/userfeeds?limit=1000&${filter}`),
    ),
  );
  return {
    categories: byId((await user.list('/categories')).map(without(['unread']))),
    sources: byId((await user.list('/source')).map(without(['unread', 'lastFetchedAt', 'nextFetchAt', 'error']))),
    entries: byId(entries.flat()),
  };
}

/** Keeps a copy by the rules in docs/sync.md. */
export class OfflineClient {
  readonly copy = { categories: byId([]), sources: byId([]), entries: byId([]) };
  cursor = '';

  constructor(public user: Client) {}

  async pull(limit = 1000) {
    const page = await this.user.ok('GET', `/changes?limit=${limit}&cursor=${this.cursor}`);
    const { removed, categories, sources, entries, flags } = changesSchema.parse(page);
    expect([...Object.values(removed), categories, sources, entries, flags].flat().length).toBeLessThanOrEqual(limit);
    const { copy } = this;
    for (const kind of ['categories', 'sources', 'entries'] as const) {
      for (const id of removed[kind]) Reflect.deleteProperty(copy[kind], id);
    }
    for (const { id, source } of Object.values(copy.entries)) {
      if (removed.sources.includes(source as string)) Reflect.deleteProperty(copy.entries, id);
    }
    for (const kind of ['categories', 'sources', 'entries'] as const) Object.assign(copy[kind], byId(page[kind]));
    for (const each of flags) Object.assign(copy.entries[each.id] ?? {}, each);
    this.cursor = page.cursor;
    return page;
  }

  async catchUp(limit?: number) {
    while ((await this.pull(limit)).more);
    return this.copy;
  }
}
