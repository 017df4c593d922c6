// How the Google Reader API spells items, streams and tags.

const ITEM = 'tag:google.com,2005:reader/item/';

export const READING_LIST = stateId('reading-list');

export function stateId(state: string): string {
  return `user/-/state/com.google/${state}`;
}

export function labelId(name: string): string {
  return `user/-/label/${name}`;
}

/** Apps need a subscription for every item. This one holds saved pages and the kept entries of former sources. */
export const SAVED_FEED = { id: feedId(null), title: 'Saved entries', path: `/reader/atom/${feedId(null)}` };

export function feedId(source: string | null): string {
  return `feed/${source ?? 'none'}`;
}

export function longItemId(id: number): string {
  return ITEM + id.toString(16).padStart(16, '0');
}

/** Undefined if the text is not an item id. An entry's id has at most 15 decimal digits, so 16 digits are always hexadecimal. */
export function parseItemId(text: string): number | undefined {
  if (/^-?\d+$/.test(text) && text.length !== 16) return Number(text);
  const hex = text.startsWith(ITEM) ? text.slice(ITEM.length) : text.length === 16 ? text : '';
  return /^[\da-f]{1,16}$/i.test(hex) ? parseInt(hex, 16) : undefined;
}

/** The state that a tag names. Any user id in the tag means the caller, as `-` does. */
export function stateIn(tag: string): string | undefined {
  return /^user\/[^/]+\/state\/com\.google\/(.+)$/.exec(tag)?.[1];
}

export function labelIn(tag: string): string | undefined {
  return /^user\/[^/]+\/label\/(.+)$/s.exec(tag)?.[1]?.trim();
}

/** A source's id, or a feed's address. */
export function feedIn(stream: string): string | undefined {
  return /^feed\/(.+)$/s.exec(stream)?.[1];
}

export interface Marks {
  is_read?: boolean;
  is_starred?: boolean;
}

/** The flags of an entry that has some state tags and lacks others. Unknown tags are ignored. */
export function marksOf(having: string[], lacking: string[]): Marks {
  const [has, lacks] = [having.map(stateIn), lacking.map(stateIn)];
  const valueOf = (state: string): boolean | undefined =>
    has.includes(state) || (lacks.includes(state) ? false : undefined);
  const unread = valueOf('kept-unread') ?? valueOf('unread');
  return { is_read: valueOf('read') ?? (unread === undefined ? undefined : !unread), is_starred: valueOf('starred') };
}
