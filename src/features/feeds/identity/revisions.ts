import type { Identity, KnownEntry } from './identity.js';

/** After this many revisions in a row that change no word, what changes is taken for a counter. */
const MAX_MINOR_REVISIONS = 3;
/** Numbers that change in most of a document's known items at once, and in at least this many, are counters too. */
const MIN_ITEMS_WITH_COUNTERS = 3;

/** Picks the real edits among items that were paired with entries, and gives the identity to store for each. */
export function revisionsOf(pairs: Map<Identity, KnownEntry>, unchanged: KnownEntry[]): Map<Identity, Identity> {
  const all = [...pairs];
  const total = all.length + unchanged.length;
  const renumbered = all.filter(([item, entry]) => hasOnlyNewNumbers(item, entry)).length;
  const numbersAreCounters = renumbered >= MIN_ITEMS_WITH_COUNTERS && renumbered > total / 2;

  const withSameDate = [...unchanged, ...all.filter(([item, entry]) => item.date === entry.date).map(([item]) => item)];
  const newestUnchangedDate = withSameDate.reduce((newest, { date }) => Math.max(newest, date ?? -Infinity), -Infinity);

  const revisions = new Map<Identity, Identity>();
  for (const [item, entry] of all) {
    const { minorRevisions, isDateCorrected } = entry;
    const isMinor = item.addresses !== entry.addresses || (hasOnlyNewNumbers(item, entry) && !numbersAreCounters);
    if (item.wording !== entry.wording) revisions.set(item, { ...item, isDateCorrected });
    else if (isMinor && minorRevisions < MAX_MINOR_REVISIONS)
      revisions.set(item, { ...item, minorRevisions: minorRevisions + 1, isDateCorrected });
    else if (!isDateCorrected && isCorrection(item.date, entry.date, newestUnchangedDate)) {
      revisions.set(item, { ...item, minorRevisions, isDateCorrected: true });
    }
  }
  return revisions;
}

function hasOnlyNewNumbers(item: Identity, entry: KnownEntry): boolean {
  const isSameButForNumbers = item.wording === entry.wording && item.addresses === entry.addresses;
  return isSameButForNumbers && (item.text !== entry.text || item.title !== entry.title);
}

/** Some feeds date items with the current time. Such a date only moves forward, past every unchanged date. */
function isCorrection(date: number | null, stored: number | null, newestUnchangedDate: number): boolean {
  return date !== null && date !== stored && (stored === null || date < stored || date < newestUnchangedDate);
}
