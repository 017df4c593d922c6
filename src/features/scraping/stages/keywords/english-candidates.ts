import { stemmer } from 'stemmer';
import type { Candidate, Word } from './candidates.js';
import { tagEnglish, type Token } from './english-tagger.js';

const LONGEST_PHRASE = 4;

/** Nouns and adjectives that count, date or address something, and say nothing of the subject. */
const GENERIC_WORDS = new Set(
  `mr mrs ms dr sen rep gov prof monday tuesday wednesday thursday friday saturday sunday january february april june
  july august september october november december jan feb aug sept oct nov dec today yesterday tomorrow tonight year
  years month months week weeks days hours minutes percent cent million billion dozens hundreds thousands millions
  lot lots thing things way ways kind example recent previous certain various different likely own able`.split(/\s+/),
);

/** The tagger splits "long-term" into three tokens. This rejoins them as one noun or adjective. */
function joinHyphenated(tokens: Token[]): Token[] {
  const joined: Token[] = [];
  tokens.forEach((token, i) => {
    const last = joined.at(-1);
    const next = tokens[i + 1];
    const opens =
      token.text === '-' && next?.followsSpace === false && /^\w/.test(next.text) && /\w$/.test(last?.text ?? '');
    const closes = last?.text.endsWith('-') && last.tag === 'X';
    if (!last || token.followsSpace || !(opens || closes)) return void joined.push(token);
    const tag = opens ? 'X' : token.tag === 'NOUN' || token.tag === 'PROPN' ? token.tag : 'ADJ';
    joined[joined.length - 1] = { ...last, text: last.text + token.text, tag, isStopWord: false };
  });
  return joined;
}

/** A bare verb cannot agree with a singular noun before it, so the "pump" of "a heat pump" is a noun too. */
function retagBareVerbs(tokens: Token[]): Token[] {
  return tokens.map((token, i) => {
    const [before, after] = [tokens[i - 1], tokens[i + 1]];
    if (!token.isBareVerb || before?.tag !== 'NOUN' || before.text.endsWith('s')) return token;
    const takesObject = /^(?:DET|PRON|NOUN|PROPN|ADJ|NUM|SCONJ)$/.test(after?.tag ?? '');
    return takesObject || /^(?:people|police)$/i.test(before.text) ? token : { ...token, tag: 'NOUN' };
  });
}

/** Runs of nouns and adjectives that end in a noun. */
export function englishCandidates(text: string): Candidate[] {
  const candidates: Candidate[] = [];
  const stems = new Map<string, string>();
  let run: Word[] = [];
  let lastNoun = 0;
  const endRun = (): void => {
    const words = run.slice(Math.max(0, lastNoun - LONGEST_PHRASE), lastNoun);
    if (words.length > 0) candidates.push({ words, phrase: words.map((word) => word.text).join(' ') });
    run = [];
    lastNoun = 0;
  };
  retagBareVerbs(joinHyphenated(tagEnglish(text))).forEach(({ text: original, tag, isStopWord }, position) => {
    if ((tag !== 'NOUN' && tag !== 'PROPN' && tag !== 'ADJ') || isStopWord) return endRun();
    const word = original.toLowerCase();
    if (word.length < 2 || !/\p{L}/u.test(word) || GENERIC_WORDS.has(word.replace(/\.$/, ''))) return endRun();
    const stem = stems.get(word) ?? stemmer(word);
    stems.set(word, stem);
    run.push({ text: word, stem, position });
    if (tag !== 'ADJ') lastNoun = run.length;
  });
  endRun();
  return candidates;
}
