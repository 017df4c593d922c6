import type { Identity, KnownEntry } from './identity.js';

/** After this many revisions in a row that change no word, what changes is taken for a counter. */
const MAX_TWEAKS = 3;
/** So are numbers that change in most of a document's known items at once, if in this many. */
const MIN_CROWD = 3;

/** Picks the real edits among items that were paired with entries, and gives the identity to store for each. */
export function revisionsOf(pairs: Map<Identity, KnownEntry>, unchanged: KnownEntry[]): Map<Identity, Identity> {
  const all = [...pairs];
  const total = all.length + unchanged.length;
  const renumbered = all.filter(([item, entry]) => hasOnlyNewNumbers(item, entry)).length;
  const numbersAreCounters = renumbered >= MIN_CROWD && renumbered > total / 2;

  const steadyDates = [...unchanged, ...all.filter(([item, entry]) => item.date === entry.date).map(([item]) => item)];
  const newestSteady = steadyDates.reduce((newest, { date }) => Math.max(newest, date ?? -Infinity), -Infinity);

  const revisions = new Map<Identity, Identity>();
  for (const [item, entry] of all) {
    const { tweaks, isDateCorrected } = entry;
    const isTweak = item.addresses !== entry.addresses || (hasOnlyNewNumbers(item, entry) && !numbersAreCounters);
    if (item.wording !== entry.wording) revisions.set(item, { ...item, isDateCorrected });
    else if (isTweak && tweaks < MAX_TWEAKS) revisions.set(item, { ...item, tweaks: tweaks + 1, isDateCorrected });
    else if (!isDateCorrected && isCorrection(item.date, entry.date, newestSteady)) {
      revisions.set(item, { ...item, tweaks, isDateCorrected: true });
    }
  }
  return revisions;
}

function hasOnlyNewNumbers(item: Identity, entry: KnownEntry): boolean {
  const isSameButForNumbers = item.wording === entry.wording && item.addresses === entry.addresses;
  return isSameButForNumbers && (item.text !== entry.text || item.title !== entry.title);
}

/** A date that follows the clock only moves forward, and is later than every date that stands still. */
function isCorrection(date: number | null, stored: number | null, newestSteady: number): boolean {
  return date !== null && date !== stored && (stored === null || date < stored || date < newestSteady);
}
