import { rankPhrases } from './rank.js';

export interface Keyword {
  phrase: string;
  score: number;
}

export interface KeywordInput {
  title: string | null;
  text: string;
  language: string | null;
}

const MOST_KEYWORDS = 15;

/** The phrases that say what a text is about, best first. The best scores 1. */
export async function findKeywords({ title, text, language }: KeywordInput): Promise<Keyword[]> {
  const whole = `${title ?? ''}\n\n${text}`;
  const candidates =
    language === null || language === 'en'
      ? (await import('./english-candidates.js')).englishCandidates(whole)
      : (await import('./stop-word-candidates.js')).stopWordCandidates(whole, language);
  const ranked = rankPhrases(candidates).slice(0, MOST_KEYWORDS);
  const best = ranked[0]?.score ?? 1;
  return ranked.map(({ words, score }) => ({
    phrase: words.map((word) => word.text.toLowerCase()).join(' '),
    score: score / best,
  }));
}
