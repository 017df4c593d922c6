export interface Sentiment {
  score: number;
  label: 'positive' | 'neutral' | 'negative';
}

const NEUTRAL_BAND = 0.05;

let nlp: Promise<import('wink-nlp').WinkMethods> | undefined;

/** How positive an English text is, from -1 to 1. */
export async function scoreSentiment(text: string): Promise<Sentiment> {
  nlp ??= Promise.all([import('wink-nlp'), import('wink-eng-lite-web-model')]).then(([wink, model]) =>
    wink.default(model.default, ['sbd', 'negation', 'sentiment']),
  );
  const reader = await nlp;
  const score = Number(reader.readDoc(text).out(reader.its.sentiment)) || 0;
  return { score, label: score >= NEUTRAL_BAND ? 'positive' : score <= -NEUTRAL_BAND ? 'negative' : 'neutral' };
}
