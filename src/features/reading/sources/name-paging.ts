// A list by name is ordered, on every page, by the names as they were when its first page was made. So a rename between
// pages neither skips a row nor repeats one. The cursor is `KEY.POSITION`: the last row's key, and that moment in the log.
import type { LogTail } from '../../../platform/event-log/log-tail.js';
import { type Page, type PageQuery, paginate } from '../../../platform/http/fields.js';
import { type FormerNames, MAX_FORMER_NAMES } from '../../../platform/primitives/former-names.js';
import { Gone } from '../../../platform/primitives/problems.js';

/** Only this much of a name orders a list, so that it fits in a cursor. */
const SORTED_CHARACTERS = 80;

export const STALE_CURSOR = { 410: `A name has changed ${MAX_FORMER_NAMES} times since the first page.` };

interface Named {
  id: number;
  /** The first that is not null is the row's name. */
  names: [current: string | null, former: FormerNames][];
}

export async function pageByName<Item>(
  tail: LogTail,
  { limit, cursor }: PageQuery,
  load: () => Promise<Item[]>,
  namedOf: (item: Item) => Named,
): Promise<Page<Item>> {
  const [, after = cursor, firstPageAt = tail.position] = /^(.+)\.(\d+)$/.exec(cursor ?? '') ?? [];
  const position = Number(firstPageAt);
  // Another node may have made the first page.
  if (position > tail.position) await tail.catchUp();
  const keyOf = (item: Item): string => {
    const { id, names } = namedOf(item);
    const name = names.reduce<string | null>((found, each) => found ?? nameAt(...each, position), null) ?? '';
    return `${name.slice(0, SORTED_CHARACTERS).toLowerCase()}\0${id}`;
  };
  const { items, next } = paginate(await load(), keyOf, { limit, cursor: after });
  return { items, next: next && `${next}.${position}` };
}

function nameAt(current: string | null, former: FormerNames, position: number): string | null {
  const since = former.filter(({ until }) => until > position);
  if (since.length >= MAX_FORMER_NAMES)
    throw new Gone('cursor: a name has changed too often since the first page. Ask again with no cursor');
  return since[0] ? since[0].name : current;
}
