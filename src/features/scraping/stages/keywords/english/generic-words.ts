const wordsOf = (list: string): ReadonlySet<string> => new Set(list.split(/\s+/));

/** Generic words that have a capital wherever they stand. */
export const ALWAYS_CAPITALISED = wordsOf(
  `mr mrs ms dr sen rep gov prof monday tuesday wednesday thursday friday saturday sunday january february april june
  july august september october november december jan feb aug sept oct nov dec`,
);

/** Words that count, date or address something, and say nothing of the subject. */
const GENERIC_WORDS = wordsOf(
  `${[...ALWAYS_CAPITALISED].join(' ')} today yesterday tomorrow tonight year
  years month months week weeks days hours minutes percent cent million billion dozens hundreds thousands millions
  lot lots thing things way ways kind example examples recent previous certain various different likely own able
  also here sku a.m p.m e.g i.e etc vs tsp tbsp`,
);

export const isGeneric = (word: string): boolean => GENERIC_WORDS.has(word.endsWith('.') ? word.slice(0, -1) : word);

/** Adjectives that praise, compare or point. They fit any subject, so a phrase starts after them. */
export const WEAK_ADJECTIVES = wordsOf(
  `new all-new newer newest latest good better best great greater greatest big bigger biggest larger largest smaller
  higher highest lower lowest additional extra further multiple numerous several similar specific particular entire
  whole overall main major key important possible potential actual current former upcoming following favorite
  favourite amazing perfect helpful useful simple easy right wrong only usual typical so-called`,
);

/** Nouns that fit any subject when they stand alone. */
export const WEAK_NOUNS = wordsOf(
  `people person man men woman women time times day end part parts number numbers case cases fact point points place
  use type types option options step steps tip tips result results reason reasons issue issues problem problems
  question questions information details summary overview introduction conclusion note notes page section article
  post posts thanks bit one ones need needs list officials
  description available`,
);

/** Offices that are written before a person's name, and are no part of it. */
export const TITLES = wordsOf(
  `president minister secretary senator governor mayor judge justice chairman chairwoman ceo director professor
  officer administrator manager spokesman spokeswoman ambassador coach chief`,
);
