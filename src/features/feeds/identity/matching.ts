import { MINUTE_MS } from '../../../platform/primitives/durations.js';
import { ABSENT, type Identity, type KnownEntry, type KnownIdentities } from './identity.js';

const KEYS = ['guid', 'link', 'title', 'text'] as const;
type Key = (typeof KEYS)[number];

/** What the rules may ask about the document and the stored entries. */
interface MatchContext {
  /** Whether no other item has this value, and at most one stored entry does. */
  isUnique(item: Identity, key: Key): boolean;
  isUniqueInDocument(item: Identity, key: Key): boolean;
  isHomePage(item: Identity): boolean;
  /** Whether a document of several items has no guid that we have seen. */
  allGuidsAreNew: boolean;
  /** Whether more of the document's posts have come back under a new link than under a known one, as with session ids. */
  linksRotate: boolean;
  /** Whether all items are dated within a minute, as when their date is the time of the fetch. */
  hasOneDate: boolean;
}

interface Rule {
  same: (Key | 'date')[];
  when(item: Identity, context: MatchContext, entry: KnownEntry): boolean;
}

const hasOwnGuid = (item: Identity, context: MatchContext): boolean => context.isUnique(item, 'guid');
const hasNoStableKey = (item: Identity, context: MatchContext): boolean =>
  context.linksRotate && (!hasOwnGuid(item, context) || context.allGuidsAreNew);

/** The most certain rule comes first. Each rule sees only the items and entries that the rules before it left unpaired. */
const RULES: Rule[] = [
  { same: ['guid', 'link', 'title', 'date', 'text'], when: () => true },
  // Only the guid changed.
  { same: ['link', 'title', 'date', 'text'], when: () => true },
  { same: ['guid', 'link', 'title'], when: (item, context) => context.isUniqueInDocument(item, 'guid') },
  {
    same: ['link', 'title', 'date'],
    when: (item, context) =>
      item.title !== ABSENT && (item.date !== null || (!hasOwnGuid(item, context) && context.isUnique(item, 'title'))),
  },
  { same: ['guid'], when: (item, context, entry) => hasOwnGuid(item, context) && !isGuidReused(item, context, entry) },
  {
    same: ['link'],
    when: (item, context, entry) =>
      (!hasOwnGuid(item, context) || entry.guid === ABSENT) &&
      context.isUnique(item, 'link') &&
      !context.isHomePage(item),
  },
  // The site moved, and took its guids along.
  {
    same: ['title', 'date', 'text'],
    when: (item, context) => item.date !== null && item.text !== ABSENT && context.isUnique(item, 'title'),
  },
  // The headline was reworded.
  { same: ['link', 'date', 'text'], when: (item, context) => item.date !== null && context.isUnique(item, 'text') },
  // Only the date changed. An item with a new unique guid is a new post, unless every guid in the feed is new.
  {
    same: ['link', 'title', 'text'],
    when: (item, context) =>
      hasOwnGuid(item, context)
        ? context.allGuidsAreNew && context.isUnique(item, 'link')
        : context.isUnique(item, 'title') || context.isUnique(item, 'text') || isBlank(item),
  },
  {
    same: ['link', 'title'],
    when: (item, context) => item.link === ABSENT && !hasOwnGuid(item, context) && context.isUnique(item, 'title'),
  },
  // Each link has a session id.
  { same: ['title', 'date', 'text'], when: (item, context) => hasNoStableKey(item, context) && !isBlank(item) },
  {
    same: ['title', 'date'],
    when: (item, context) =>
      hasNoStableKey(item, context) && item.date !== null && context.isUniqueInDocument(item, 'title'),
  },
  {
    same: ['title', 'text'],
    when: (item, context) => hasNoStableKey(item, context) && context.hasOneDate && item.text !== ABSENT,
  },
];
/** In a list of links, an item's guid is its address too. */
const RULES_BY_ADDRESS = RULES.filter(({ same }) => same.includes('guid') || same.includes('link'));

function isBlank({ title, text }: Identity): boolean {
  return title === ABSENT && text === ABSENT;
}

/** A guid that comes back on a post with nothing else in common was used again. */
function isGuidReused(item: Identity, context: MatchContext, entry: KnownEntry): boolean {
  if (item.link === ABSENT || entry.link === ABSENT) return false;
  return (
    (item.link !== entry.link || context.isHomePage(item)) &&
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
  known: KnownIdentities,
  homePage: string,
  isListOfLinks = false,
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
  const pairedSeqs = new Set(unchanged.map(({ seq }) => seq));
  if (entries.every(({ seq }) => pairedSeqs.has(seq))) return pairs;

  const context = matchContext([...items, ...unchanged], entries, homePage);
  for (const rule of isListOfLinks ? RULES_BY_ADDRESS : RULES) {
    const keyOf = (identity: Identity): string => rule.same.map((key) => identity[key]).join();
    const unpairedEntries = new Map<string, KnownEntry[]>();
    for (const entry of entries.filter(({ seq }) => !pairedSeqs.has(seq))) {
      const key = keyOf(entry);
      if (!unpairedEntries.get(key)?.push(entry)) unpairedEntries.set(key, [entry]);
    }
    if (unpairedEntries.size === 0) break;
    for (const item of items.filter((each) => !pairs.has(each))) {
      const candidates = unpairedEntries.get(keyOf(item));
      const newest = candidates?.at(-1);
      if (!newest || !rule.when(item, context, newest)) continue;
      candidates?.pop();
      pairedSeqs.add(newest.seq);
      pairs.set(item, newest);
    }
  }
  return pairs;
}

function matchContext(document: Identity[], entries: KnownEntry[], homePage: string): MatchContext {
  const inDocument = countValues(document);
  const stored = countValues(entries);
  const isUniqueInDocument = (item: Identity, key: Key): boolean => item[key] !== ABSENT && inDocument(item, key) === 1;
  const dates = document.flatMap(({ date }) => date ?? []).sort((a, b) => a - b);
  const hasOneDate = dates.length === document.length && (dates.at(-1) ?? 0) - (dates[0] ?? 0) < MINUTE_MS;
  // A dated post is told by its title and date, and any other by its title and text.
  const postOf = ({ title, date, text }: Identity): string => `${title} ${date === null || hasOneDate ? text : date}`;
  const storedPosts = new Set(entries.map(postOf));
  const newLinks = document.filter((item) => !('seq' in item) && stored(item, 'link') === 0);
  const relinked = newLinks.filter(
    (item) => (isUniqueInDocument(item, 'title') || isUniqueInDocument(item, 'text')) && storedPosts.has(postOf(item)),
  );
  return {
    hasOneDate,
    linksRotate: relinked.length > Math.max(1, document.length - newLinks.length),
    isUniqueInDocument,
    isUnique: (item, key) => isUniqueInDocument(item, key) && stored(item, key) <= 1,
    isHomePage: (item) => item.link === homePage,
    allGuidsAreNew: document.length > 1 && document.every((item) => !('seq' in item) && stored(item, 'guid') === 0),
  };
}

function countValues(identities: Identity[]): (item: Identity, key: Key) => number {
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
