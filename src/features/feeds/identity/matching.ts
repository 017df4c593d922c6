import { ABSENT, type Identity, type KnownEntry, type KnownRows } from './identity.js';

const KEYS = ['guid', 'link', 'title', 'text'] as const;
type Key = (typeof KEYS)[number];

/** What the rules may ask about the document and the stored entries. */
interface Evidence {
  /** Whether no other item has this value, and at most one stored entry does. */
  isUnique(item: Identity, key: Key): boolean;
  isUniqueInDocument(item: Identity, key: Key): boolean;
  isHomePage(item: Identity): boolean;
  /** Whether a document of several items has no guid that we have seen. */
  allGuidsAreNew: boolean;
}

interface Rule {
  same: (Key | 'date')[];
  when(item: Identity, evidence: Evidence, entry: KnownEntry): boolean;
}

const hasOwnGuid = (item: Identity, evidence: Evidence): boolean => evidence.isUnique(item, 'guid');

/** Surest first. Each rule sees only the items and entries that the rules before it left unpaired. */
const RULES: Rule[] = [
  { same: ['guid', 'link', 'title', 'date', 'text'], when: () => true },
  // Only the guid changed.
  { same: ['link', 'title', 'date', 'text'], when: () => true },
  { same: ['guid', 'link', 'title'], when: (item, evidence) => evidence.isUniqueInDocument(item, 'guid') },
  {
    same: ['link', 'title', 'date'],
    when: (item, evidence) =>
      item.title !== ABSENT &&
      (item.date !== null || (!hasOwnGuid(item, evidence) && evidence.isUnique(item, 'title'))),
  },
  { same: ['guid'], when: (item, evidence, entry) => hasOwnGuid(item, evidence) && !isRecycled(item, evidence, entry) },
  {
    same: ['link'],
    when: (item, evidence, entry) =>
      (!hasOwnGuid(item, evidence) || entry.guid === ABSENT) &&
      evidence.isUnique(item, 'link') &&
      !evidence.isHomePage(item),
  },
  // The site moved, and took its guids along.
  {
    same: ['title', 'date', 'text'],
    when: (item, evidence) => item.date !== null && item.text !== ABSENT && evidence.isUnique(item, 'title'),
  },
  // The headline was reworded.
  { same: ['link', 'date', 'text'], when: (item, evidence) => item.date !== null && evidence.isUnique(item, 'text') },
  // The date moved. With a guid of its own it is a repeat of a notice, unless the whole feed does so.
  {
    same: ['link', 'title', 'text'],
    when: (item, evidence) =>
      hasOwnGuid(item, evidence)
        ? evidence.allGuidsAreNew && evidence.isUnique(item, 'link')
        : evidence.isUnique(item, 'title') || evidence.isUnique(item, 'text') || isBlank(item),
  },
  {
    same: ['link', 'title'],
    when: (item, evidence) => item.link === ABSENT && !hasOwnGuid(item, evidence) && evidence.isUnique(item, 'title'),
  },
];

function isBlank({ title, text }: Identity): boolean {
  return title === ABSENT && text === ABSENT;
}

/** A guid that comes back on a post with nothing else in common was used again. */
function isRecycled(item: Identity, evidence: Evidence, entry: KnownEntry): boolean {
  if (item.link === ABSENT || entry.link === ABSENT) return false;
  return (
    (item.link !== entry.link || evidence.isHomePage(item)) &&
    (item.title === ABSENT || item.title !== entry.title) &&
    (item.text === ABSENT || item.text !== entry.text) &&
    (item.date === null || item.date !== entry.date)
  );
}

/**
 * Pairs items with stored entries, each entry at most once.
 * `unchanged` are the entries whose items are in the document exactly as they were stored.
 */
export function matchItems(
  items: Identity[],
  unchanged: KnownEntry[],
  known: KnownRows,
  homePage: string,
): Map<Identity, KnownEntry> {
  const pairs = new Map<Identity, KnownEntry>();
  const found = KEYS.flatMap((key) =>
    known.having(
      key,
      items.map((item) => item[key]),
    ),
  );
  const blanks = known.having(
    'wording',
    items.filter(isBlank).map(({ wording }) => wording),
  );
  const entries = [...new Map([...found, ...blanks].map((entry) => [entry.seq, entry])).values()].sort(
    (a, b) => a.seq - b.seq,
  );
  const taken = new Set(unchanged.map(({ seq }) => seq));
  if (entries.every(({ seq }) => taken.has(seq))) return pairs;

  const evidence = weigh([...items, ...unchanged], entries, homePage);
  for (const rule of RULES) {
    const keyOf = (identity: Identity): string => rule.same.map((key) => identity[key]).join();
    const free = new Map<string, KnownEntry[]>();
    for (const entry of entries.filter(({ seq }) => !taken.has(seq))) {
      const key = keyOf(entry);
      if (!free.get(key)?.push(entry)) free.set(key, [entry]);
    }
    if (free.size === 0) break;
    for (const item of items.filter((unpaired) => !pairs.has(unpaired))) {
      const alike = free.get(keyOf(item));
      const newest = alike?.at(-1);
      if (!newest || !rule.when(item, evidence, newest)) continue;
      alike?.pop();
      taken.add(newest.seq);
      pairs.set(item, newest);
    }
  }
  return pairs;
}

function weigh(document: Identity[], entries: KnownEntry[], homePage: string): Evidence {
  const inDocument = tally(document);
  const stored = tally(entries);
  const isUniqueInDocument = (item: Identity, key: Key): boolean => item[key] !== ABSENT && inDocument(item, key) === 1;
  return {
    isUniqueInDocument,
    isUnique: (item, key) => isUniqueInDocument(item, key) && stored(item, key) <= 1,
    isHomePage: (item) => item.link === homePage,
    allGuidsAreNew: document.length > 1 && document.every((item) => !('seq' in item) && stored(item, 'guid') === 0),
  };
}

function tally(identities: Identity[]): (item: Identity, key: Key) => number {
  const counts = new Map<string, number>();
  for (const identity of identities) {
    for (const key of KEYS) counts.set(key + identity[key], (counts.get(key + identity[key]) ?? 0) + 1);
  }
  return (item, key) => counts.get(key + item[key]) ?? 0;
}

/** Items with the same value of this are one post, listed twice. */
export function listingKey({ guid, link, title, date, text }: Identity): string {
  return `${guid}${link}${title}${date}${guid === ABSENT || title === ABSENT ? text : ''}`;
}
