import type { Candidate } from './candidates.js';

/** All the candidates that have the same stems. */
export interface Phrase {
  first: Candidate;
  /** Its stems, with a space on both sides of each. */
  key: string;
  count: number;
  isName: boolean;
  needsRepetition: boolean;
  mayBeFiller: boolean;
  /** It does not always follow the same word, as "duvet lung" follows "feather". */
  startsFreely: boolean;
  endsFreely: boolean;
  score: number;
}

export const keyOf = (stems: string[]): string => ` ${stems.join(' ')} `;

export function groupByStems(candidates: Candidate[]): Phrase[] {
  const phrases = new Map<string, Phrase>();
  for (const candidate of candidates) {
    const { words, before, after, isName = false, needsRepetition = false, mayBeFiller = false } = candidate;
    const key = keyOf(words.map(({ stem }) => stem));
    let phrase = phrases.get(key);
    if (!phrase) {
      phrase = {
        first: candidate,
        key,
        count: 0,
        isName,
        needsRepetition,
        mayBeFiller,
        startsFreely: false,
        endsFreely: false,
        score: 0,
      };
      phrases.set(key, phrase);
    }
    phrase.count++;
    phrase.isName ||= isName;
    phrase.needsRepetition &&= needsRepetition;
    phrase.mayBeFiller &&= mayBeFiller;
    phrase.startsFreely ||= before === undefined || before !== phrase.first.before;
    phrase.endsFreely ||= after === undefined || after !== phrase.first.after;
  }
  return [...phrases.values()];
}
