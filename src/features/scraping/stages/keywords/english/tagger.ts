import model from 'wink-eng-lite-web-model';
import winkNlp, { type ItsFunction, type WinkMethods } from 'wink-nlp';

export interface Token {
  text: string;
  /** A Universal Dependencies part of speech, such as NOUN. */
  tag: string;
  isStopWord: boolean;
  /** A verb with no ending and no tense, straight after a noun. */
  isBareVerb: boolean;
  followsSpace: boolean;
}

/** wink-nlp caches every new word and never evicts one, so its instance is replaced after this many characters. */
const CHARACTERS_PER_INSTANCE = 10_000_000;

/** wink-nlp's tokenizer is quadratic in the length of a word. */
const NOT_A_WORD = /(?<!\S)\S{50,}/g;

// This loader doubles the size of its data on each call, so it may be called only once.
const customEntities = (model.metaCER as () => unknown)();

let nlp: WinkMethods | undefined;
let charactersRead = 0;

export function tagEnglish(text: string): Token[] {
  if (nlp === undefined || charactersRead > CHARACTERS_PER_INSTANCE) {
    nlp = winkNlp({ ...model, metaCER: () => customEntities }, ['pos']);
    charactersRead = 0;
  }
  charactersRead += text.length;
  const tokens = nlp.readDoc(text.replace(NOT_A_WORD, ' . ')).tokens();
  /* eslint-disable @typescript-eslint/unbound-method -- wink-nlp's selectors are plain functions typed as methods */
  const tags = tokens.out(nlp.its.pos);
  const stops = tokens.out(nlp.its.stopWordFlag);
  const lemma = nlp.its.lemma as ItsFunction<string>;
  const spaces = tokens.out(nlp.its.precedingSpaces);
  /* eslint-enable @typescript-eslint/unbound-method */
  return tokens.out().map((value, i) => ({
    text: value,
    tag: tags[i] ?? 'X',
    isStopWord: Boolean(stops[i]),
    isBareVerb: tags[i] === 'VERB' && tags[i - 1] === 'NOUN' && tokens.itemAt(i).out(lemma) === value,
    followsSpace: Boolean(spaces[i]),
  }));
}
