// Finds another reader's entries among ours. The Google Reader API gives no guid, and each reader cleans links and titles
// in its own way, so no single field is enough.
import { withoutTracking } from '../../../platform/html/tracking.js';
import { HOUR_MS } from '../../../platform/primitives/durations.js';
import type { EntryKey } from '../../reading/importing/importing.contract.js';

type Fields = Record<'guid' | 'link' | 'title' | 'date', string | null>;

interface Pass {
  fields: (keyof Fields)[];
  /** The fields may be equal by chance, so they count only if no other entry on either side has them. */
  ifUnique?: boolean;
}

/** From the surest to the least sure. */
const PASSES: Pass[] = [
  { fields: ['guid'], ifUnique: true },
  { fields: ['link', 'title', 'date'] },
  { fields: ['guid', 'title'] },
  { fields: ['link', 'date'], ifUnique: true },
  { fields: ['link', 'title'], ifUnique: true },
  { fields: ['title', 'date'], ifUnique: true },
  { fields: ['link'], ifUnique: true },
];

/** Every half hour from −14 to +14 hours. */
const ZONE_OFFSETS = Array.from({ length: 57 }, (_, index) => ((index - 28) * HOUR_MS) / 2);

/** Pairs the entries of one feed. Several of `theirs` get the same one of `ours` only if they are copies. */
export function matchEntries<Theirs extends EntryKey, Ours extends EntryKey>(
  theirs: Theirs[],
  ours: Ours[],
): Map<Theirs, Ours> {
  const fieldsOf = new Map<EntryKey, Fields>([...theirs, ...ours].map((entry) => [entry, normalised(entry)]));
  const matches = new Map<Theirs, Ours>();
  const taken = new Set<Ours>();
  for (const { fields, ifUnique } of PASSES) {
    if (matches.size === theirs.length) break;
    const keyOf = (entry: EntryKey): string | null => {
      const values = fields.map((field) => fieldsOf.get(entry)?.[field]);
      return values.every(Boolean) ? values.join('\n') : null;
    };
    const candidates = groupBy(ours, keyOf);
    for (const [key, group] of groupBy(theirs, keyOf)) {
      const found = key === null ? [] : (candidates.get(key) ?? []);
      const free = found.filter((each) => !taken.has(each));
      if (ifUnique && (found.length > 1 || free.length === 0 || !areCopies(group))) continue;
      for (const [index, entry] of group.filter((each) => !matches.has(each)).entries()) {
        const match = free[index] ?? found[0];
        if (!match || (!fields.includes('guid') && !fields.includes('date') && !mayBeSame(entry, match))) continue;
        matches.set(entry, match);
        taken.add(match);
      }
    }
  }
  const [unmatched, free] = [theirs.filter((each) => !matches.has(each)), ours.filter((each) => !taken.has(each))];
  return new Map([...matches, ...matchesAcrossZones(unmatched, free, (entry) => fieldsOf.get(entry))]);
}

/** Pairs entries of one link and title whose dates differ by a time zone, as when a reader misreads `CST`. */
function* matchesAcrossZones<Theirs extends EntryKey, Ours extends EntryKey>(
  theirs: Theirs[],
  ours: Ours[],
  fieldsOf: (entry: EntryKey) => Fields | undefined,
): Generator<[Theirs, Ours]> {
  const keyOf = (entry: EntryKey): string | null => {
    const { link, title, date } = fieldsOf(entry) ?? {};
    return link && title && date ? `${link}\n${title}` : null;
  };
  const candidates = groupBy(ours, keyOf);
  for (const [key, group] of groupBy(theirs, keyOf)) {
    const byDate = groupBy(key === null ? [] : (candidates.get(key) ?? []), ({ date }) => date);
    for (const entry of group) {
      if (byDate.size === 0) break;
      const near = ZONE_OFFSETS.map((offset) => byDate.get((entry.date ?? 0) + offset)).filter(Boolean);
      const match = near.length === 1 && near[0]?.length === 1 ? near[0][0] : undefined;
      if (!match) continue;
      byDate.delete(match.date);
      yield [entry, match];
    }
  }
}

/** Equal only for copies of one entry, whatever feed they are in. Null if the entry has too little to tell. */
export function exactKey(entry: EntryKey): string | null {
  const { link, title, date } = normalised(entry);
  return (link ?? title) ? JSON.stringify([link, title, date]) : null;
}

export function groupBy<Item, Key>(items: Item[], keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

function areCopies(entries: EntryKey[]): boolean {
  return entries.length === 1 || new Set(entries.map(exactKey)).size === 1;
}

/** Some feeds give every item the site's front page as its link, or reuse one link with a new guid and date. */
function mayBeSame(theirs: EntryKey, ours: EntryKey): boolean {
  if (ours.date === null) return true;
  const isFrontPage = !/[/?#]./.test(normalised(ours).link ?? '');
  return !isFrontPage && !(theirs.guid && ours.guid && theirs.guid !== ours.guid);
}

function normalised({ guid, url, title, date }: EntryKey): Fields {
  const address = url && URL.parse(url.trim());
  const link = address && withoutTracking(`http://${address.host}${address.pathname}${address.search}${address.hash}`);
  const words = title
    ?.normalize('NFKC')
    .toLowerCase()
    .replace(/[\p{P}\p{Z}]+/gu, '');
  return {
    guid: guid || null,
    link: link ? link.slice('http://'.length).replace(/\/$/, '') : url || null,
    title: words || null,
    date: date === null ? null : String(Math.floor(date / 1000)),
  };
}
