import type { Candidate, PhraseFinder, Word } from '../candidates.js';
import { type Grammar, grammarOf } from './grammar.js';

const LONGEST_PHRASE = 3;
const LONGEST_NAME = 6;

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const LETTERS = String.raw`(?:(?![${UNSPACED}])[\p{L}\p{M}\p{N}\u200c])+`;
/** A stretch of a script without spaces, a word, or a mark. Stretches are short: Node 20's segmenter is quadratic. */
const TOKEN = new RegExp(`([${UNSPACED}]{1,200})|(${LETTERS}(?:-${LETTERS}){0,3})|[^ ]`, 'gu');

const KOREAN_PARTICLE = /(?<=\p{sc=Hangul}{2}|\w)(?:에서는?|에게|으로|부터|까지|에는|[은는이가을를의에와과로도])$/u;
/** Hiragana spell the grammar of Japanese, and these endings mark a Korean verb. */
const INFLECTED = /\p{sc=Hiragana}|(?:다|하고|하며|하여|해|하는|되는|있는|했고)$/u;
const ENDING = /(?<=\p{L}{4}|\p{sc=Cyrillic}{3})(?:[aeiouyаеиоуыэюяйь]{1,2}[snмх]?|s)$/u;

const segmenter = new Intl.Segmenter(undefined, { granularity: 'word' });

interface Token {
  text: string;
  start: number;
  end: number;
  isWord: boolean;
}

function* tokenise(text: string, language: string): Generator<Token> {
  const token = (original: string, start: number, isWord: boolean): Token => ({
    text: original,
    start,
    end: start + original.length,
    isWord,
  });
  for (const { 0: whole, 1: stretch, 2: word, index } of text.matchAll(TOKEN)) {
    if (stretch) {
      for (const part of segmenter.segment(stretch)) yield token(part.segment, index + part.index, !!part.isWordLike);
      continue;
    }
    const bare = language === 'ko' && !INFLECTED.test(whole) ? whole.replace(KOREAN_PARTICLE, '') : whole;
    yield token(bare, index, word !== undefined);
    if (bare !== whole) yield token('', index + bare.length, false);
  }
}

const stemOf = (word: string): string => word.replace(ENDING, '');

const isContentWord = (word: string, grammar: Grammar): boolean =>
  word.length <= 40 && /\p{L}/u.test(word) && !INFLECTED.test(word) && !grammar.isFiller(word);

interface Term extends Token {
  word: Word;
  /** It is written with a capital, in a language where that marks a name. */
  isCapitalised: boolean;
  /** The word before it is an article or a preposition. */
  followsArticle: boolean;
  opensSentence: boolean;
}

/** For languages with no tagger: names, and every run of up to three words that no filler or mark interrupts. */
export function stopWordFinder(language: string): PhraseFinder {
  const grammar = grammarOf(language);
  return {
    stemsOf: (line) =>
      [...tokenise(line, language)]
        .map(({ text }) => text.toLowerCase())
        .filter((word) => !grammar.connector?.test(word))
        .map(stemOf),
    find(text) {
      const tokens = [...tokenise(text, language)];
      const runs = runsOf(tokens, language, grammar);
      return {
        words: runs.flat().map(({ word }) => word),
        candidates: runs.flatMap((run) => candidatesIn(run, text, language, grammar)),
        titleLength: tokens.findIndex((token) => token.text === '\n'),
      };
    },
  };
}

function runsOf(tokens: Token[], language: string, grammar: Grammar): Term[][] {
  const runs: Term[][] = [];
  let run: Term[] | undefined;
  let before = '\n';
  for (const [position, token] of tokens.entries()) {
    const lower = token.text.toLowerCase();
    const opensSentence = /^[\n.!?¿¡:"“«–—-]$/.test(before);
    const isCapitalised = language !== 'de' && /^\p{Lu}/u.test(token.text);
    // Lists of stop words hold parts of names too, such as the "Estados" of "Estados Unidos".
    const isInName = isCapitalised && !opensSentence && lower.length > 3 && run?.at(-1)?.isCapitalised === true;
    const opensName =
      isCapitalised && !opensSentence && lower.length > 3 && /^\p{Lu}/u.test(tokens[position + 1]?.text ?? '');
    if (token.isWord && (isInName || opensName || isContentWord(lower, grammar))) {
      if (!run) runs.push((run = []));
      const followsArticle = grammar.beforeNoun?.test(before) ?? false;
      run.push({ ...token, word: { stem: stemOf(lower), position }, isCapitalised, followsArticle, opensSentence });
    } else if (!grammar.connector?.test(lower) || grammar.connector.test(before)) {
      run = undefined;
    }
    // The apostrophe of "l'énergie" does not part the article from its noun.
    if (!/^['’]$/.test(lower)) before = lower;
  }
  return runs;
}

function candidatesIn(run: Term[], text: string, language: string, grammar: Grammar): Candidate[] {
  const candidates: Candidate[] = [];
  const isInsideName = (at: number): boolean => !!run[at - 1]?.isCapitalised && !!run[at]?.isCapitalised;
  for (const [start, first] of run.entries()) {
    if (isInsideName(start)) continue;
    const terms = run.slice(start, start + LONGEST_NAME);
    let isName = true;
    for (const [i, last] of terms.entries()) {
      isName &&= last.isCapitalised;
      const lower = last.text.toLowerCase();
      if ((i >= LONGEST_PHRASE && !isName) || isInsideName(start + i + 1)) continue;
      // German writes its nouns with a capital, and a phrase ends in one.
      if (language === 'de' ? last.text === lower : !isName && grammar.adjective?.test(lower)) continue;
      const phrase = text.slice(first.start, last.end).toLowerCase().replace(/ +/g, ' ');
      if (phrase.length < 2) continue;
      const isSureName = isName && (i > 0 || !first.opensSentence);
      candidates.push({
        phrase,
        words: terms.slice(0, i + 1).map(({ word }) => word),
        isName: isSureName,
        before: isSureName ? undefined : run[start - 1]?.word.stem,
        after: isSureName ? undefined : run[start + i + 1]?.word.stem,
        needsRepetition: i > 0 && !isSureName,
        mayBeFiller: grammar.beforeNoun !== undefined && !first.followsArticle && !isSureName,
      });
    }
  }
  return candidates;
}
