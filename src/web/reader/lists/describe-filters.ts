import { titleOfView } from './view.js';

const FLAG_WORDS = {
  is_read: ['read', 'unread'],
  is_starred: ['starred', 'unstarred'],
  is_bookmarked: ['read-later', 'not read-later'],
};

/** Filters of `GET /userfeeds` in words, such as "Unread entries of Science that match “comet”". */
export function describeFilters(filters: Record<string, unknown>): string {
  const given = Object.entries(filters).filter(([, value]) => value !== null && value !== undefined);
  const values: Partial<Record<string, string>> = Object.fromEntries(
    given.map(([name, value]) => [name, String(value)]),
  );
  const { source, category, label, since, until, q } = values;
  const flags = Object.entries(FLAG_WORDS).flatMap(([flag, [yes, no]]) =>
    values[flag] ? (values[flag] === 'true' ? yes : no) : [],
  );
  const words = [
    `${flags.join(', ') || 'all'} entries`,
    source && `of ${titleOfView({ kind: 'source', id: source })}`,
    category && `in ${titleOfView({ kind: 'category', id: category })}`,
    label && `labelled “${label}”`,
    since && `since ${since}`,
    until && `until ${until}`,
    q && `that match “${q}”`,
  ];
  return words
    .filter(Boolean)
    .join(' ')
    .replace(/^./, (first) => first.toUpperCase());
}
