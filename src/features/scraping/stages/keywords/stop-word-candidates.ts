import { createRequire } from 'node:module';
import type { Candidate, Word } from './candidates.js';

const LONGEST_PHRASE = 3;

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const LETTERS = String.raw`(?:(?![${UNSPACED}])[\p{L}\p{M}\p{N}\u200c])+`;
/** A stretch of a script without spaces, a word, or a mark. Stretches are short: Node 20's segmenter is quadratic. */
const TOKEN = new RegExp(`([${UNSPACED}]{1,200})|(${LETTERS}(?:-${LETTERS}){0,3})|[^ ]`, 'gu');

/** Words that join two nouns into one name, as in "cadena de suministro". */
const NOUN_CONNECTOR = /^(?:de|del|di|du|des|da|do|della)$/;
const KOREAN_PARTICLE = /(?<=\p{sc=Hangul}{2}|\w)(?:에서는?|에게|으로|부터|까지|에는|[은는이가을를의에와과로도])$/u;
/** Hiragana spell the grammar of Japanese, and these endings mark a Korean verb. */
const INFLECTED = /\p{sc=Hiragana}|(?:다|하고|하며|하여|해|하는|되는|있는|했고)$/u;
const ENDING = /(?<=\p{L}{4}|\p{sc=Cyrillic}{3})(?:[aeiouyаеиоуыэюяйь]{1,2}[snмх]?|s)$/u;

const lists = createRequire(import.meta.url)('stopwords-iso') as Partial<Record<string, string[]>>;
const stopWords = new Map<string, Set<string>>();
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

function isContentWord(word: string, language: string): boolean {
  const list = lists[language];
  if (list && !stopWords.has(language)) stopWords.set(language, new Set(list));
  if (stopWords.get(language)?.has(word) || word.length > 40 || !/\p{L}/u.test(word) || INFLECTED.test(word))
    return false;
  // With no list to go by, the short words are taken to be the grammatical ones.
  return /^[\p{sc=Han}\p{sc=Hangul}]/u.test(word) || word.length >= (list ? 2 : 4);
}

/** For languages with no tagger: every run of up to three words that no stop word or mark interrupts. */
export function stopWordCandidates(text: string, language: string): Candidate[] {
  const candidates: Candidate[] = [];
  let run: { word: Word; start: number }[] = [];
  let position = 0;
  let afterConnector = false;
  for (const { text: original, start, end, isWord } of tokenise(text, language)) {
    const lower = original.toLowerCase();
    position++;
    if (NOUN_CONNECTOR.test(lower) && !afterConnector && /^(?:es|pt|fr|it|ca|gl|ro)$/.test(language)) {
      afterConnector = true;
      continue;
    }
    afterConnector = false;
    if (!isWord || !isContentWord(lower, language)) {
      run = [];
      continue;
    }
    run = [
      ...run.slice(1 - LONGEST_PHRASE),
      { word: { text: lower, stem: lower.replace(ENDING, ''), position }, start },
    ];
    // German writes its nouns with a capital, and a phrase ends in one.
    if (language === 'de' && original === lower) continue;
    for (const [i, first] of run.entries()) {
      const phrase = text.slice(first.start, end).toLowerCase().replace(/ +/g, ' ');
      const words = run.slice(i).map(({ word }) => word);
      if (phrase.length > 1) candidates.push({ phrase, words, needsRepetition: words.length > 1 });
    }
  }
  return candidates;
}
