import type { Candidate } from './candidates.js';
import { rankStems } from './rank.js';

export interface Keyword {
  phrase: string;
  score: number;
}

/** By number of words: one is seldom specific, and four are seldom one idea. */
const LENGTH_WEIGHT = [0, 0.3, 1, 0.75, 0.3];
/** Headlines leave out small words, so a phrase found only there is often a verb run into its subject. */
const ONLY_IN_TITLE = 0.2;
const OVERLAPS_A_BETTER_ONE = 0.5;
const UNREPEATED = 0.12;
const FRAGMENT = 0.05;
const SHORTLIST = 100;

interface Phrase {
  first: Candidate;
  /** Its stems, with a space on both sides of each. */
  key: string;
  count: number;
  score: number;
}

/** The `wanted` best phrases, scored against the best. */
export function choosePhrases(inTitle: Candidate[], inText: Candidate[], wanted: number): Keyword[] {
  const titleLength = (inTitle.at(-1)?.words.at(-1)?.position ?? -1) + 1;
  for (const word of new Set(inText.flatMap(({ words }) => words))) word.position += titleLength;
  const candidates = [...inTitle, ...inText];
  const ranks = rankStems([...new Set(candidates.flatMap(({ words }) => words))]);
  const phrases = new Map<string, Phrase>();
  for (const candidate of candidates) {
    const key = ` ${candidate.words.map(({ stem }) => stem).join(' ')} `;
    const phrase = phrases.get(key) ?? { first: candidate, key, count: 0, score: 0 };
    phrase.count++;
    phrases.set(key, phrase);
  }
  for (const phrase of phrases.values()) phrase.score = scorePhrase(phrase, ranks, titleLength);

  const byScore = (a: Phrase, b: Phrase): number => b.score - a.score;
  const shortlist = [...phrases.values()].sort(byScore).slice(0, SHORTLIST);
  const chosen: Phrase[] = [];
  for (let best = shortlist.shift(); best && chosen.length < wanted; best = shortlist.sort(byScore).shift()) {
    chosen.push(best);
    for (const other of shortlist) other.score *= overlapPenalty(other, best);
  }
  const top = chosen[0]?.score ?? 1;
  return chosen.map(({ first, score }) => ({ phrase: first.phrase, score: Number((score / top).toPrecision(3)) }));
}

/** The factor for a phrase's score once a better phrase, which it may overlap, has been chosen. */
function overlapPenalty({ key, count, first }: Phrase, chosen: Phrase): number {
  const isPart = chosen.key.includes(key);
  if (chosen.first.needsRepetition) {
    // Without a tagger every run of words is a candidate, so most that overlap a chosen phrase are fragments of it.
    const overlaps =
      first.needsRepetition && count === 1 && first.words.some(({ stem }) => chosen.key.includes(` ${stem} `));
    if (overlaps || (isPart && count <= chosen.count * 1.25)) return FRAGMENT;
  }
  return isPart || (chosen.first.words.length > 1 && key.includes(chosen.key)) ? OVERLAPS_A_BETTER_ONE : 1;
}

function scorePhrase({ first, count }: Phrase, ranks: Map<string, number>, titleLength: number): number {
  const { words, needsRepetition } = first;
  const position = words[0]?.position ?? 0;
  const rank = words.reduce((sum, { stem }) => sum + (ranks.get(stem) ?? 0), 0);
  // Long words are the rarer ones, which stands in for a table of word frequencies.
  const wordLength = Math.min(12, first.phrase.length / words.length);
  return (
    rank ** 0.6 *
    (1 + Math.log(count)) ** 0.75 *
    (1 + position / 30) ** -0.5 *
    wordLength *
    (LENGTH_WEIGHT[words.length] ?? 0) *
    (count === 1 && position < titleLength ? ONLY_IN_TITLE : 1) *
    (count === 1 && needsRepetition ? UNREPEATED : 1)
  );
}
