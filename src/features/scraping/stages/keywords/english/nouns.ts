import type { Token } from './tagger.js';
import { Tally } from './tally.js';

const STARTS_OBJECT = /^(?:DET|PRON|NOUN|PROPN|ADJ|NUM|SCONJ)$/;
const BEFORE_NOUN_PHRASE = /^(?:DET|ADJ|NOUN)$/;

const isGerund = ({ tag, text, isStopWord }: Token): boolean => tag === 'VERB' && !isStopWord && text.endsWith('ing');
const isSingularNoun = (token?: Token): boolean => token?.tag === 'NOUN' && !token.text.endsWith('s');
const pair = (first?: Token, second?: Token): string => `${first?.text} ${second?.text}`.toLowerCase();

/** Corrects the nouns that the tagger takes for verbs. */
export function withNounsRetagged(tokens: Token[]): Token[] {
  const pairs = new Tally();
  tokens.forEach((token, i) => {
    if (isGerund(token)) pairs.add(pair(tokens[i - 1], token)).add(pair(token, tokens[i + 1]));
  });
  const isRepeated = (first?: Token, second?: Token): boolean => pairs.of(pair(first, second)) > 1;

  return tokens.map((token, i) => {
    if (token.tag !== 'VERB') return token;
    const [before, after] = [tokens[i - 1], tokens[i + 1]];
    const endsCompound = isSingularNoun(before) && !/^(?:people|police)$/i.test(before?.text ?? '');
    // A bare verb cannot agree with a singular noun before it, so the "pump" of "a heat pump" is a noun too.
    if (token.isBareVerb && endsCompound && !STARTS_OBJECT.test(after?.tag ?? '')) return { ...token, tag: 'NOUN' };
    if (!isGerund(token)) return token;
    // "Binge eating" and "an eating disorder" are terms, which a text repeats. "A man eating lunch" is not one.
    const startsCompound = after?.tag === 'NOUN' && BEFORE_NOUN_PHRASE.test(before?.tag ?? '');
    const isTerm = (endsCompound && isRepeated(before, token)) || (startsCompound && isRepeated(token, after));
    return isTerm ? { ...token, tag: 'NOUN' } : token;
  });
}
