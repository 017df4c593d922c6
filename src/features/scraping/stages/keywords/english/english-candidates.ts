import { stemmer } from 'stemmer';
import type { Candidate, PhraseFinder, Word } from '../candidates.js';
import { isGeneric, WEAK_ADJECTIVES, WEAK_NOUNS } from './generic-words.js';
import { findNames } from './names.js';
import { withNounsRetagged } from './nouns.js';
import { inSentenceCase } from './sentence-case.js';
import { tagEnglish, type Token } from './tagger.js';
import { withVerbsRetagged } from './verbs.js';
import { wholeWords } from './whole-words.js';

const LONGEST_PHRASE = 4;
/** Ordinals and measures, such as "6th", "second" and "13-inch". */
const QUANTITY =
  /^(?:\d[\d.,]*(?:st|nd|rd|th|-.+)|first|second|third|(?:four|fif|six|seven|eigh|nin|ten)th|(?:one|two|three|four|five|six|ten)-.+)$/;
/** Identifiers, paths and addresses that the page did not mark as code. */
const CODE = /[_:/\\=@]|^[a-z]{2,}[A-Z][a-z]+[A-Z]/;
const JOINS_NAME = /^(?:of|for|and|&)$/;
const WORD = /[\p{L}\p{N}]+(?:[-.:&][\p{L}\p{N}]+)*[+#]*/gu;

/** A word or a whole name: what a phrase is made of, and is never cut inside. */
interface Term {
  text: string;
  words: Word[];
  kind: 'noun' | 'adjective' | 'quantity' | 'name';
}

/** English candidates are runs of nouns, adjectives and names that end in a noun or a name. */
export function englishFinder(): PhraseFinder {
  const stems = new Map<string, string>();
  const stemOf = (word: string): string => {
    let stem = stems.get(word);
    if (stem === undefined) stems.set(word, (stem = stemmer(word.replace(/\.$/, ''))));
    return stem;
  };
  return {
    stemsOf: (line) => (line.toLowerCase().match(WORD) ?? []).filter((word) => !JOINS_NAME.test(word)).map(stemOf),
    find(text) {
      const tokens = withVerbsRetagged(withNounsRetagged(wholeWords(tagEnglish(inSentenceCase(text)))));
      const titleLength = text.startsWith('\n') ? 0 : tokens.findIndex((token) => token.text.includes('\n'));
      const runs = runsOf(tokens, stemOf);
      const [words, candidates]: [Word[], Candidate[]] = [[], []];
      for (const run of runs) {
        for (const term of run) words.push(...term.words);
        for (const candidate of candidatesIn(run)) candidates.push(candidate);
      }
      return { words, candidates, titleLength };
    },
  };
}

function runsOf(tokens: Token[], stemOf: (word: string) => string): Term[][] {
  const names = findNames(tokens);
  const runs: Term[][] = [];
  let run: Term[] | undefined;
  for (let start = 0, end; start < tokens.length; start = end) {
    end = names.get(start) ?? start + 1;
    const kind = names.has(start) ? 'name' : kindOf(tokens[start]);
    // The noun of "singer Ann Lee" describes the name, and makes no phrase with it.
    if (!kind || kind === 'quantity' || (kind === 'name' && run?.at(-1)?.kind.startsWith('n'))) run = undefined;
    if (!kind) continue;
    const term: Term = { text: '', words: [], kind };
    for (let position = start; position < end; position++) {
      const text = tokens[position]?.text.toLowerCase() ?? '';
      term.text += position === start ? text : ` ${text}`;
      if (!JOINS_NAME.test(text)) term.words.push({ stem: stemOf(text), position });
    }
    if (!run) runs.push((run = []));
    run.push(term);
  }
  return runs;
}

function kindOf(token: Token | undefined): Term['kind'] | undefined {
  if (!token || (token.tag !== 'NOUN' && token.tag !== 'PROPN' && token.tag !== 'ADJ')) return undefined;
  const word = token.text.toLowerCase();
  if (QUANTITY.test(word)) return 'quantity';
  if (token.isStopWord || word.length < 2 || !/\p{L}/u.test(word) || CODE.test(token.text)) return undefined;
  if (isGeneric(word) || WEAK_ADJECTIVES.has(word)) return undefined;
  return token.tag === 'ADJ' ? 'adjective' : 'noun';
}

/** The run as a whole, and each shorter phrase within it. */
function candidatesIn(run: Term[]): Candidate[] {
  const terms = run.slice(0, run.findLastIndex(isHead) + 1);
  const isCounted = terms[0]?.kind === 'quantity' && terms.length > 1;
  const counted = isCounted
    ? [{ ...phraseOf(terms), series: phraseOf(terms.slice(1)).phrase, needsRepetition: true }]
    : [];
  if (isCounted) terms.shift();
  if (terms.length <= 1) return terms.length === 0 ? [] : [...counted, phraseOf(terms)];
  const whole = phraseOf(terms);
  const fits = whole.words.length <= LONGEST_PHRASE;
  const candidates = fits ? [...counted, whole] : [];
  for (let start = 0; start < terms.length; start++) {
    for (let end = start + 1; end <= Math.min(terms.length, start + LONGEST_PHRASE - 1); end++) {
      const part = terms.slice(start, end);
      if (part.length === terms.length || !isHead(part.at(-1))) continue;
      if (part.length > 1) {
        const candidate = phraseOf(part);
        candidate.before = terms[start - 1]?.words.at(-1)?.stem;
        candidate.after = terms[end]?.words[0]?.stem;
        candidates.push(candidate);
      } else if (part[0]?.kind === 'name') candidates.push(phraseOf(part));
    }
  }
  return candidates;
}

const isHead = (term: Term | undefined): boolean => term?.kind === 'noun' || term?.kind === 'name';

function phraseOf(terms: Term[]): Candidate {
  const { text, words, kind } = terms.reduce((a, b) => ({
    text: `${a.text} ${b.text}`,
    words: a.words.concat(b.words),
    kind: 'noun',
  }));
  const mayBeFiller = terms.length === 1 && (WEAK_NOUNS.has(text) || text.length < 2 || CODE.test(text));
  return { phrase: text, words, isName: kind === 'name', mayBeFiller };
}
