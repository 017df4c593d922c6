import type { Entry } from '../api/types.js';
import { sourcesById } from '../state/catalog.js';
import { entries, timeOf } from '../state/entries.js';
import { copiedEntries } from '../state/offline-copy.js';
import type { Filters } from './view.js';

const FLAGS = ['is_read', 'is_starred', 'is_bookmarked'] as const;

/** Without the server's search, `q` is just words that must all occur. */
function fits(entry: Entry, filters: Filters): boolean {
  const { source, category, label, q } = filters;
  const words = q?.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const text = q ? `${entry.title} ${entry.content}`.toLowerCase() : '';
  const isListed = entry.source !== null || filters.is_starred || filters.is_bookmarked || label || q;
  return (
    Boolean(isListed) &&
    FLAGS.every((flag) => (filters[flag] ?? entry[flag]) === entry[flag]) &&
    (!source || entry.source === source) &&
    (!category || String(sourcesById.peek().get(entry.source ?? '')?.category) === category) &&
    (!label || entry.labels.includes(label)) &&
    words.every((word) => text.includes(word))
  );
}

/** The ids of the entries on this device that fit the filters, newest first. */
export async function offlineList(filters: Filters): Promise<string[]> {
  const copies = await copiedEntries();
  entries.receive(
    copies.filter(({ id }) => !entries.peek(id)),
    'stale',
    0,
  );
  const copied = new Set(copies.map(({ id }) => id));
  const readable = entries
    .all()
    .filter((entry) => (entry.text !== 'missing' || copied.has(entry.id)) && fits(entry, filters));
  return readable.sort((a, b) => Date.parse(timeOf(b)) - Date.parse(timeOf(a))).map(({ id }) => id);
}
