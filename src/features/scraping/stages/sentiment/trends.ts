// News reports change: "sales fall" is bad and "deaths fall" is good, though no word of either says so by itself.
// The lists are model-labelled.

const rated = (lists: [value: number, words: string][]): Map<string, number> =>
  new Map(lists.flatMap(([value, words]) => words.split(/\s+/).map((word) => [word, value] as const)));

/** How far up or down. */
const DIRECTIONS = rated([
  [
    2.5,
    `soar soars soared soaring surge surges surged surging skyrocket skyrockets skyrocketed skyrocketing spike spikes
    spiked jump jumps jumped leap leaps leapt doubles doubled triples tripled boom booms boomed booming`,
  ],
  [
    1.8,
    `rise rises rose risen rising climb climbs climbed climbing grow grows grew grown growing increase increases
    increased increasing gain gains gained rally rallies rallied rebound rebounds rebounded boost boosts boosted raise
    raises raised hike hikes hiked widen widens widened mount mounts mounting accelerates accelerated expands expanded higher up high highs`,
  ],
  [
    -1.8,
    `fall falls fell fallen falling drop drops dropped dropping decline declines declined declining decrease decreases
    decreased slip slips slipped slide slides slid dip dips dipped shrink shrinks shrank shrinking slow slows slowed
    slowing stall stalls stalled ease eases eased easing narrows narrowed cut cuts cutting reduce reduces reduced
    reducing reduction shed sheds lowers lowered cools cooled contracts contracted weakens weakened lower fewer down low lows`,
  ],
  [
    -2.5,
    `plunge plunges plunged plunging plummet plummets plummeted plummeting tumble tumbles tumbled tumbling slump slumps
    slumped sink sinks sank dive dives dived tank tanks tanked collapse collapses collapsed halves halved slash slashes
    slashed axes axed`,
  ],
]);

/** How welcome more of it is. */
const QUANTITIES = rated([
  [
    1,
    `sales revenue revenues profit profits earnings income incomes wages salaries jobs job employment hiring growth gdp
    economy output production productivity exports orders demand investment shares stocks stock markets dividend
    confidence attendance enrollment enrolment tourism bookings subscribers ratings scores survival expectancy literacy
    harvest funding donations savings forecast outlook dow nasdaq ftse nikkei dax bitcoin`,
  ],
  [
    -1,
    `unemployment jobless layoffs inflation debt debts deficit losses costs bills taxes poverty homelessness hunger crime
    violence murders deaths fatalities casualties toll mortality injuries accidents infections cases emissions
    pollution delays complaints bankruptcies foreclosures risk risks tensions fears shortages`,
  ],
  // What a buyer dislikes, a seller likes.
  [-0.5, 'price prices rent rents fares fees'],
]);

const SECURITY = /^(?:share|stock)$/;
/** These have other meanings too, so they count only with an amount, as in "down 5 percent". */
const NEEDS_AMOUNT = /^(?:up|down|contracts|contracted)$/;
const AMOUNT = /^(?:\d|by$|from$|sharply$|slightly$)/;
/** These count only as a record, as in "an all-time high" and "a ten-year low". */
const NEEDS_SPAN = /^(?:high|low)s?$/;
const SPAN = /^(?:record|new|historic|time|decade|year|month|week)$/;
const ENDS_SEARCH = /^(?:[,;:.!?()—]|but|as|while|after|despite|because)$/;
/** What changes is mostly the subject, and may stand further off than an object does. */
const OFFSETS = [1, -1, -2, 2, -3, 3, -4, -5, -6];

/** How far up or down the word at `at` says that something goes. */
function directionAt(tokens: string[], at: number): number | undefined {
  const token = tokens[at] ?? '';
  const direction = DIRECTIONS.get(token);
  if (!direction || (NEEDS_AMOUNT.test(token) && !AMOUNT.test(tokens[at + 1] ?? ''))) return undefined;
  return NEEDS_SPAN.test(token) && !SPAN.test(tokens[at - 1] ?? '') ? undefined : direction;
}

/** Ratings for the words of a sentence that report a change, by index. They replace those of the lexicon. */
export function rateTrends(tokens: string[]): Map<number, number> | undefined {
  let ratings: Map<number, number> | undefined;
  for (const at of tokens.keys()) {
    const direction = directionAt(tokens, at);
    if (!direction) continue;
    const subject = OFFSETS.map((offset) => at + offset).find(
      (index) =>
        QUANTITIES.has(tokens[index] ?? '') &&
        !tokens.slice(Math.min(at, index), Math.max(at, index)).some((between) => ENDS_SEARCH.test(between)),
    );
    if (subject === undefined) continue;
    const welcome = SECURITY.test(tokens[subject - 1] ?? '') ? 1 : (QUANTITIES.get(tokens[subject] ?? '') ?? 0);
    (ratings ??= new Map()).set(subject, 0).set(at, direction * welcome);
  }
  return ratings;
}
