export interface Sentiment {
  /** From -1 to 1. */
  score: number;
  label: 'positive' | 'neutral' | 'negative';
}

export interface Article {
  title: string | null;
  text: string;
}

const NEUTRAL_BAND = 0.05;
/** A headline states the news, which the background in the text would otherwise dilute. */
const TITLE_SHARE = 0.25;

/** How positive an English text is. Other languages have no words in the lexicon, so callers must not pass them. */
export async function scoreSentiment({ title, text }: Article): Promise<Sentiment> {
  const { scoreSentences } = await import('./sentences.js');
  const [ofTitle, ofText] = [scoreSentences(title ?? ''), scoreSentences(text)];
  // A title with no rated word says nothing, and must not pull the text toward neutral.
  const mean = ofTitle === 0 ? ofText : TITLE_SHARE * ofTitle + (1 - TITLE_SHARE) * ofText;
  // Adding 0 turns -0 into 0.
  const score = Math.round(mean * 1000) / 1000 + 0;
  return { score, label: score >= NEUTRAL_BAND ? 'positive' : score <= -NEUTRAL_BAND ? 'negative' : 'neutral' };
}
