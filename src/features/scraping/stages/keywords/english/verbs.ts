import type { Token } from './tagger.js';

const NOUN = /^(?:NOUN|PROPN)$/;
/** What follows a verb, and seldom follows a noun without a mark between them. */
const STARTS_OBJECT = /^(?:an?|the|its|their|them|us|how)$/;
/** After their subject these are verbs far more often than they are the end of a compound. */
const REPORTING_VERB =
  /^(?:plan|claim|report|offer|feature|show|use|need|want|hope|aim|note|state|work|mean|help|support|promise)s?$/;
const AFTER_REPORTING_VERB = /^(?:to|that)$/;
const OPENS_PHRASE = /^(?:ADJ|NUM|PROPN|PRON|NOUN)$/;
const PREPOSITION = /^(?:like|via|versus|including|containing|using)$/;

const isPlural = (word: string): boolean => /[^sui]s$/.test(word);

/** Corrects the verbs and prepositions that the tagger takes for nouns, as in "the report claims that". */
export function withVerbsRetagged(tokens: Token[]): Token[] {
  return tokens.map((token, i) => {
    const [before, after] = [tokens[i - 1], tokens[i + 1]];
    if (PREPOSITION.test(token.text)) return { ...token, tag: 'ADP' };
    if (token.tag !== 'NOUN' || !before || !after || !NOUN.test(before.tag) || /\P{Ll}/u.test(token.text)) return token;
    // Of a subject and its verb, just one ends in "s".
    if (isPlural(before.text) === isPlural(token.text)) return token;
    const isVerb =
      STARTS_OBJECT.test(after.text) ||
      (REPORTING_VERB.test(token.text) && (AFTER_REPORTING_VERB.test(after.text) || OPENS_PHRASE.test(after.tag)));
    return isVerb ? { ...token, tag: 'VERB' } : token;
  });
}
