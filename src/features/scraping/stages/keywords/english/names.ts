import { ALWAYS_CAPITALISED, isGeneric, TITLES } from './generic-words.js';
import type { Token } from './tagger.js';
import { Tally } from './tally.js';

const HAS_CAPITAL = /^(?:\p{Lu}|[\p{Ll}\p{N}]+\p{Lu}\p{Ll})/u;
const PLAIN_CAPITAL = /^\p{Lu}\p{Ll}+$/u;
const SENTENCE_BREAK = /^(?:\s+|[.!?:"“‘(*•–—|-]+)$/;
const MAY_OPEN_NAME = /^(?:NOUN|PROPN|ADJ|X)$/;
const GRAMMATICAL = /^(?:DET|PRON|ADP|CCONJ|SCONJ|AUX|PART)$/;
const PARTICLE = /^(?:&|de|del|der|den|da|di|du|la|van|von|bin|al)$/;
const CONNECTOR = /^(?:of|for|and)$/;
/** A model or a version, as in "AirPods 2" and "iOS 17.2". */
const VERSION = /^\d{1,4}(?:\.\d{1,2})?$/;
const NAMED_DAY =
  /^(?:(?:Black|Good) Friday|Cyber Monday|(?:Super|Giving) Tuesday|Ash Wednesday|(?:Easter|Palm) Sunday)$/;
const LONGEST_NAME = 8;

/** Where each name ends, by the index of its first token. */
export function findNames(tokens: Token[]): Map<number, number> {
  const isNameWord = tokens.map((token, i) => isCapitalisedAsName(token, tokens[i - 1]));
  const textAt = (at: number, length = 1): string =>
    (tokens[at]?.text ?? '') + (length > 1 ? ` ${textAt(at + 1, length - 1)}` : '');
  tokens.forEach(({ text }, i) => {
    // A generic word with a capital may end a name, as in "Fashion Week".
    if (isNameWord[i - 1] && PLAIN_CAPITAL.test(text) && isGeneric(text.toLowerCase()))
      isNameWord[i] = !ALWAYS_CAPITALISED.has(text.toLowerCase());
    if (text.endsWith('day') && NAMED_DAY.test(textAt(i - 1, 2))) isNameWord[i - 1] = isNameWord[i] = true;
  });
  const uses = new Tally();
  tokens.forEach(({ text }, i) => {
    if (isNameWord[i]) uses.add(text);
    else if (isNameWord[i - 1] && CONNECTOR.test(text)) uses.add(textAt(i - 1, 3));
    else if (isNameWord[i - 1] && VERSION.test(text)) uses.add(textAt(i - 1, 2));
  });
  const count = (at: number, length = 1): number => uses.of(textAt(at, length));

  /** Tells "the Hall of Fame" from "Ann Lee of Leeds", and "the Food and Drug Administration" from "Peru and Chile". */
  const joins = (start: number, at: number): boolean => {
    const word = textAt(at);
    if (PARTICLE.test(word)) return isNameWord[at + 1] === true || (PARTICLE.test(textAt(at + 1)) && word !== '&');
    if (!CONNECTOR.test(word) || !isNameWord[at + 1]) return false;
    const hasArticle = tokens[tokens[start - 1]?.tag === 'ADJ' ? start - 2 : start - 1]?.tag === 'DET';
    const together = count(at - 1, 3);
    if (word === 'of') return hasArticle || (at - start === 1 && !opensSentence(tokens[start - 1])) || together > 1;
    const neverApart = count(at - 1) === together && count(at + 1) === together;
    return neverApart && (together > 2 || (hasArticle && (isNameWord[at + 2] === true || at - start > 2)));
  };

  const names = new Map<number, number>();
  for (let start = 0; start < tokens.length; start++) {
    if (!isNameWord[start]) continue;
    let end = start + 1;
    while (end - start < LONGEST_NAME && (isNameWord[end] || joins(start, end))) {
      const endsTitle =
        TITLES.has(textAt(end - 1).toLowerCase()) &&
        isNameWord[end] &&
        (isNameWord[end + 1] || PARTICLE.test(textAt(end + 1)));
      if (endsTitle) break;
      end++;
    }
    if (VERSION.test(textAt(end)) && count(end - 1, 2) > 1) end++;
    // One capitalised word at the start of a sentence may be any word.
    if (end - start > 1 || !opensSentence(tokens[start - 1])) names.set(start, end);
    start = end - 1;
  }
  return names;
}

const opensSentence = (before: Token | undefined): boolean => !before || SENTENCE_BREAK.test(before.text);

function isCapitalisedAsName({ text, tag, isStopWord }: Token, before: Token | undefined): boolean {
  if (!HAS_CAPITAL.test(text) || isGeneric(text.toLowerCase())) return false;
  if (opensSentence(before))
    return tag === 'PROPN' || (MAY_OPEN_NAME.test(tag) && !isStopWord && /^.+\p{Lu}/u.test(text));
  return !GRAMMATICAL.test(tag) || (text.length > 1 && !/\p{Ll}/u.test(text));
}
