import { ratePhrase, rateWord } from './lexicon.js';
import { rateTrends } from './trends.js';

const SENTENCE_END = /(?<=[.!?]["'”)]?)\s|\n/;
const TOKEN = /\d+(?:[.,]\d+)+|[\p{L}\p{N}]+(?:'\p{L}+)?|[,;:.!?()—]/gu;

const CLAUSE_END = /^[,;:.!?()—]$/;
const CONTRAST = /^(?:but|however|yet)$/;
const CONCESSION = /^(?:although|though|despite|while|if)$/;
const BOOSTER = /^(?:very|really|extremely|so|absolutely|highly|totally|most|truly|deeply|utterly|incredibly)$/;
const NEGATION =
  /^(?:not|no|never|nothing|none|nor|neither|nobody|without|cannot|hardly|barely|scarcely|rarely|seldom|less|lacks|lacking|(?:do|does|did|is|was|ca|wo)nt)$|n't$/;

const NEGATION_SCOPE = 3;
/** "Not good" is nearly bad, but "not bad" is only faintly good. */
const NEGATED_POSITIVE = -0.7;
const NEGATED_NEGATIVE = -0.4;
/** A negation is itself slightly negative: sentences that have one are more often complaints. */
const NEGATION_RATING = -0.7;
const BOOST = 1.3;
/** What comes before a "but", or after an "although", is not the point. */
const CONCESSION_WEIGHT = 0.5;

function scoreSentence(tokens: string[]): number {
  const trends = rateTrends(tokens);
  let sum = 0;
  let negations = 0;
  let negatedUntil = -1;
  let clauseWeight = 1;
  for (let i = 0; i < tokens.length; i++) {
    const token = tokens[i] ?? '';
    const phrase = ratePhrase(tokens, i);
    if (CLAUSE_END.test(token) || CONTRAST.test(token)) {
      if (CONTRAST.test(token)) sum *= CONCESSION_WEIGHT;
      negatedUntil = -1;
      clauseWeight = 1;
    } else if (CONCESSION.test(token)) {
      clauseWeight = CONCESSION_WEIGHT;
    } else if (!phrase && NEGATION.test(token)) {
      if (tokens[i + 1] === 'only' || tokens[i + 1] === 'just') continue;
      negatedUntil = i + NEGATION_SCOPE;
      negations++;
    } else if (!phrase && BOOSTER.test(token)) {
      if (i <= negatedUntil) negatedUntil++;
    } else {
      let rating = phrase?.rating ?? trends?.get(i) ?? rateWord(token);
      if (rating < 0 && i <= negatedUntil) negations = 0;
      if (i <= negatedUntil) rating *= rating > 0 ? NEGATED_POSITIVE : NEGATED_NEGATIVE;
      sum += rating * clauseWeight * (BOOSTER.test(tokens[i - 1] ?? '') ? BOOST : 1);
      i += (phrase?.length ?? 1) - 1;
    }
  }
  // A negation in a sentence with no rated word is a plain statement of fact.
  if (sum !== 0) sum += negations * NEGATION_RATING;
  // Scales to between -1 and 1, so that one strong word counts for more in a short sentence than in a long one.
  return sum / Math.sqrt(sum * sum + 4 + tokens.length);
}

/** The mean of the sentences' scores, each from -1 to 1 and weighted by its length. A sum would saturate. */
export function scoreSentences(text: string): number {
  let total = 0;
  let length = 0;
  for (const sentence of text.toLowerCase().replaceAll('’', "'").split(SENTENCE_END)) {
    const tokens = sentence.match(TOKEN) ?? [];
    total += scoreSentence(tokens) * tokens.length;
    length += tokens.length;
  }
  return length === 0 ? 0 : total / length;
}
