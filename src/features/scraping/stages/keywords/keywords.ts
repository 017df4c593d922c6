import { normalised } from '../../../../platform/html/characters.js';
import { identifyLanguage } from '../../extraction/metadata/language.js';
import type { Candidate } from './candidates.js';
import { choosePhrases, type Keyword } from './phrases.js';

export type { Keyword };

export interface KeywordInput {
  title: string | null;
  text: string;
  /** ISO 639-1; found from the text when null. */
  language: string | null;
}

const MAX_KEYWORDS = 15;
/** Scores fall with position, so reading further would cost memory and change next to nothing. */
const LONGEST_TEXT = 200_000;

/** The phrases that say what a text is about, in lower case and best first. The best scores 1. */
export async function findKeywords({ title, text, language }: KeywordInput): Promise<Keyword[]> {
  const find = await candidateFinder(language ?? (await identifyLanguage(`${title ?? ''} ${text}`, undefined)) ?? 'en');
  const candidatesIn = (part: string): Candidate[] =>
    find(normalised(part.slice(0, LONGEST_TEXT), 'NFC').replaceAll('\u00ad', ''));
  return choosePhrases(candidatesIn(title ?? ''), candidatesIn(text), MAX_KEYWORDS);
}

async function candidateFinder(language: string): Promise<(text: string) => Candidate[]> {
  if (language === 'en') return (await import('./english-candidates.js')).englishCandidates;
  const { stopWordCandidates } = await import('./stop-word-candidates.js');
  return (text) => stopWordCandidates(text, language);
}
