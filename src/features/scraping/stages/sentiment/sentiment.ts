export interface Sentiment {
  /** From -1 to 1. */
  score: number;
  label: 'positive' | 'neutral' | 'negative';
}

const NEUTRAL_BAND = 0.05;

/** How positive an English text is. Other languages have no words in the lexicon, so callers must not pass them. */
export async function scoreSentiment(text: string): Promise<Sentiment> {
  const { scoreSentences } = await import('./sentences.js');
  // Adding 0 turns -0 into 0.
  const score = Math.round(scoreSentences(text) * 1000) / 1000 + 0;
  return { score, label: score >= NEUTRAL_BAND ? 'positive' : score <= -NEUTRAL_BAND ? 'negative' : 'neutral' };
}
