import type { PhraseFinder } from './candidates.js';
import { groupByStems, keyOf, type Phrase } from './phrases.js';
import type { Prose } from './prose.js';
import { rankStems } from './rank.js';

export interface Keyword {
  phrase: string;
  score: number;
}

/** By number of words: one is seldom specific, and four are seldom one idea. A name is one idea at any length. */
const LENGTH_WEIGHT = [0, 0.3, 1, 0.85, 0.3];
const NAME_LENGTH_WEIGHT = [0, 0.4, 1, 0.8];
const LONG_NAME = 0.6;
const IN_TITLE = 1.3;
const IN_HEADING = 1.4;
/** Headlines leave out small words, so a phrase found only there is often a verb run into its subject. */
const ONLY_IN_TITLE = 0.15;
/** A title as short as this names its subject, as a product's does, and is no headline. */
const LONGEST_LABEL = 4;
/** For a phrase that may be no phrase at all: a fragment, filler, or words that only happen to touch. */
const DOUBTFUL = 0.1;

const REPEATS_A_BETTER_ONE = 0.05;
const CONTAINS_OR_IS_PART = 0.6;
const SAME_HEAD = 0.8;
const SHARES_A_WORD = 0.95;
const SHORTLIST = 60;

interface Evidence {
  ranks: Map<string, number>;
  titleLength: number;
  /** The stems of the title and of the headings, in the form of a phrase's key. */
  title: string;
  headings: string;
}

/** The `wanted` best phrases, scored against the best. */
export function chooseKeywords(
  title: string,
  { text, headings }: Prose,
  finder: PhraseFinder,
  wanted: number,
): Keyword[] {
  const { words, candidates, titleLength } = finder.find(`${title}\n${text}`);
  const evidence = {
    ranks: rankStems(words),
    titleLength,
    title: keyOf(finder.stemsOf(title)),
    headings: headings.map((heading) => keyOf(finder.stemsOf(heading))).join('\n'),
  };
  const phrases = groupByStems(candidates);
  for (const phrase of phrases) phrase.score = scorePhrase(phrase, evidence);

  const byScore = (a: Phrase, b: Phrase): number => b.score - a.score;
  let shortlist = phrases.sort(byScore).slice(0, SHORTLIST);
  const chosen: Phrase[] = [];
  for (let best = shortlist.shift(); best && chosen.length < wanted; best = shortlist.sort(byScore).shift()) {
    chosen.push(best);
    // One phrase stands for all of a series.
    const { series } = best.first;
    if (series) shortlist = shortlist.filter(({ first }) => first.series !== series);
    for (const other of shortlist) other.score *= overlapPenalty(other, best);
  }
  const top = chosen[0]?.score ?? 1;
  return chosen.map(({ first, score }) => ({ phrase: first.phrase, score: Number((score / top).toPrecision(3)) }));
}

function scorePhrase(phrase: Phrase, { ranks, titleLength, title, headings }: Evidence): number {
  const { first, key, count, isName, needsRepetition, mayBeFiller, startsFreely, endsFreely } = phrase;
  const { words } = first;
  const position = words[0]?.position ?? 0;
  const rank = words.reduce((sum, { stem }) => sum + (ranks.get(stem) ?? 0), 0);
  // Long words are the rarer ones, which stands in for a table of word frequencies.
  const wordLength = Math.min(12, first.phrase.length / words.length);
  const titleWeight =
    count === 1 && position < titleLength && titleLength > LONGEST_LABEL
      ? ONLY_IN_TITLE
      : title.includes(key)
        ? IN_TITLE
        : 1;
  const isDoubtful = mayBeFiller || !startsFreely || !endsFreely || (needsRepetition && count === 1);
  return (
    rank ** 0.6 *
    (1 + Math.log(count)) ** 0.85 *
    (1 + position / 30) ** -0.5 *
    wordLength *
    (isName ? (NAME_LENGTH_WEIGHT[words.length] ?? LONG_NAME) : (LENGTH_WEIGHT[words.length] ?? DOUBTFUL)) *
    titleWeight *
    (count > 1 && headings.includes(key) ? IN_HEADING : 1) *
    (isDoubtful ? DOUBTFUL : 1)
  );
}

/** The factor for a phrase's score once a better phrase, which it may overlap, has been chosen. */
function overlapPenalty({ key, count, first: { words }, needsRepetition, isName }: Phrase, chosen: Phrase): number {
  const chosenWords = chosen.first.words;
  if (!words.some(({ stem }) => chosenWords.some((word) => word.stem === stem))) return 1;
  if (needsRepetition && count === 1) return REPEATS_A_BETTER_ONE;
  if (chosen.key.includes(key)) {
    const isSurname = isName && chosen.isName && chosen.key.endsWith(key);
    const isSeldomAlone = count <= chosen.count * (chosen.needsRepetition ? 1.25 : 1);
    return isSurname || isSeldomAlone ? REPEATS_A_BETTER_ONE : CONTAINS_OR_IS_PART;
  }
  if (chosenWords.length > 1 && key.includes(chosen.key)) return CONTAINS_OR_IS_PART;
  return words.at(-1)?.stem === chosenWords.at(-1)?.stem ? SAME_HEAD : SHARES_A_WORD;
}
