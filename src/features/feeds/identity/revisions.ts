import { HASH_BYTES, type Identity, type ItemIdentity, type KnownEntry } from './identity.js';

/** Details that change more often than this between two versions are taken for noise. */
const MAX_DETAIL_CHANGES = 3;
/** Numbers that change in most of a document's known items at once, and in at least this many, are counters. */
const MIN_ITEMS_WITH_COUNTERS = 3;

/** Picks the real edits among items that were paired with entries, and gives the identity to store for each. */
export function revisionsOf(pairs: Map<ItemIdentity, KnownEntry>, unchanged: KnownEntry[]): Map<Identity, Identity> {
  const all = [...pairs];
  const total = all.length + unchanged.length;
  const renumbered = all.filter(([item, entry]) => hasOnlyNewNumbers(item, entry)).length;
  const numbersAreCounters = renumbered >= MIN_ITEMS_WITH_COUNTERS && renumbered > total / 2;

  const withSameDate = [...unchanged, ...all.filter(([item, entry]) => item.date === entry.date).map(([item]) => item)];
  const newestUnchangedDate = withSameDate.reduce((newest, { date }) => Math.max(newest, date ?? -Infinity), -Infinity);

  const revisions = new Map<Identity, Identity>();
  for (const [item, entry] of all) {
    const { isDateCorrected } = entry;
    const isMinor = changesOf(item, entry).addresses || (hasOnlyNewNumbers(item, entry) && !numbersAreCounters);
    if (item.wording !== entry.wording || isMinor) revisions.set(item, { ...item, isDateCorrected });
    else if (!isDateCorrected && isCorrection(item.date, entry.date, newestUnchangedDate)) {
      revisions.set(item, { ...item, isDateCorrected: true });
    }
  }
  return revisions;
}

/** The identity to store if an item that is no revision has new details for its entry. */
export function withNewDetails(item: ItemIdentity, entry: KnownEntry): Identity | undefined {
  const { details, addresses } = item;
  // The same text may now give another title, as superscripts do, which must not count as an edit later.
  const reread = item.raw === entry.raw && { title: item.title, wording: item.wording };
  if (entry.details === 0) return { ...entry, ...reread, details, ...(item.withEnclosures && { addresses }) };
  const isNews = details !== entry.details && entry.detailChanges < MAX_DETAIL_CHANGES;
  return isNews ? { ...entry, details, detailChanges: entry.detailChanges + 1 } : undefined;
}

function hasOnlyNewNumbers(item: ItemIdentity, entry: KnownEntry): boolean {
  const { addresses, numbers } = changesOf(item, entry);
  return item.wording === entry.wording && !addresses && (numbers || item.title !== entry.title);
}

/** `numbers` means something only if neither the words nor the addresses have changed. */
function changesOf(item: ItemIdentity, entry: KnownEntry): Record<'addresses' | 'numbers', boolean> {
  const { withEnclosures } = item;
  if (withEnclosures && entry.details !== 0) {
    const differs = (from: number): boolean =>
      item.addresses.slice(from, from + HASH_BYTES) !== entry.addresses.slice(from, from + HASH_BYTES);
    return { addresses: differs(0), numbers: differs(HASH_BYTES) };
  }
  if (withEnclosures?.whole === null) return { addresses: false, numbers: false };
  return {
    addresses: (withEnclosures?.whole ?? item.addresses) !== entry.addresses,
    numbers: item.text !== entry.text,
  };
}

/** Some feeds date items with the current time. Such a date only moves forward, past every unchanged date. */
function isCorrection(date: number | null, stored: number | null, newestUnchangedDate: number): boolean {
  return date !== null && date !== stored && (stored === null || date < stored || date < newestUnchangedDate);
}
