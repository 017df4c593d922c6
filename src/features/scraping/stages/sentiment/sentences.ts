import { ratePhrase, rateWord } from './lexicon.js';

const SENTENCE_END = /(?<=[.!?]["'”)]?)\s|\n/;
const TOKEN = /[\p{L}\p{N}]+(?:'\p{L}+)?|[,;:.!?()—]/gu;

const CLAUSE_END = /^[,;:.!?()—]$/;
const CONTRAST = /^(?:but|however|yet)$/;
const CONCESSION = /^(?:although|though|despite|while|if)$/;
const BOOSTER = /^(?:very|really|extremely|so|absolutely|highly|totally|most|truly|deeply|utterly|incredibly)$/;
const NEGATION =
  /^(?:not|no|never|nothing|none|nor|neither|nobody|without|cannot|hardly|barely|scarcely|rarely|seldom|less|lacks|lacking|(?:do|does|did|is|was|ca|wo)nt)$|n't$/;

const NEGATED_WORDS = 3;
/** "Not good" is nearly bad, but "not bad" is only faintly good. */
const NEGATED_PRAISE = -0.7;
const NEGATED_BLAME = -0.4;
/** People who deny something are more often complaining than not. */
const DENIAL = -0.7;
const BOOST = 1.3;
/** What comes before a "but", or after an "although", is not the point. */
const CONCEDED = 0.5;

function scoreSentence(tokens: string[]): number {
  let sum = 0;
  let denials = 0;
  let negatedUntil = -1;
  let clauseWeight = 1;
  for (let i = 0; i < tokens.length; i++) {
    const token = tokens[i] ?? '';
    const phrase = ratePhrase(tokens, i);
    if (CLAUSE_END.test(token) || CONTRAST.test(token)) {
      if (CONTRAST.test(token)) sum *= CONCEDED;
      negatedUntil = -1;
      clauseWeight = 1;
    } else if (CONCESSION.test(token)) {
      clauseWeight = CONCEDED;
    } else if (!phrase && NEGATION.test(token)) {
      if (tokens[i + 1] === 'only' || tokens[i + 1] === 'just') continue;
      negatedUntil = i + NEGATED_WORDS;
      denials++;
    } else if (!phrase && BOOSTER.test(token)) {
      if (i <= negatedUntil) negatedUntil++;
    } else {
      let rating = phrase?.rating ?? rateWord(token);
      if (rating < 0 && i <= negatedUntil) denials = 0;
      if (i <= negatedUntil) rating *= rating > 0 ? NEGATED_PRAISE : NEGATED_BLAME;
      sum += rating * clauseWeight * (BOOSTER.test(tokens[i - 1] ?? '') ? BOOST : 1);
      i += (phrase?.length ?? 1) - 1;
    }
  }
  // A denial with no opinion near it is a plain statement of fact.
  if (sum !== 0) sum += denials * DENIAL;
  // One strong word decides a short sentence, and only colours a long one.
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
