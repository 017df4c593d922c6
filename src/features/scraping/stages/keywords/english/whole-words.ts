import type { Token } from './tagger.js';

const ENDS_WORD = /[\p{L}\p{M}\p{N}]$/u;
const STARTS_WORD = /^[\p{L}\p{M}\p{N}]/u;
/** The tagger reads the ":p" of "node:path" as a face. */
const JOINER = /^(?:[-‑_.:&]|[:;=]-?[\p{L}\p{N}])$/u;
/** As in "C++", "C#" and "Disney+". */
const NAME_SUFFIX = /^[+#]$/;
const SHORT_FORM = /^(?:n['’]t|not)$/i;
const NOUN = /^(?:NOUN|PROPN)$/;

/** Rejoins what the tagger cuts: "long-term", "9to5Mac", "Node.js", "C++", and words with letters that it does not know. */
export function wholeWords(tokens: Token[]): Token[] {
  const words: Token[] = [];
  let end = 0;
  tokens.forEach((token, start) => {
    if (start < end) return;
    end = tokens[start + 1]?.followsSpace === false ? endOfWord(tokens, start) : start + 1;
    words.push(end === start + 1 ? token : tokens.slice(start, end).reduce(join));
  });
  return words;
}

function endOfWord(tokens: Token[], start: number): number {
  const touching = (at: number): string => (tokens[at]?.followsSpace === false ? tokens[at].text : '');
  let end = start + 1;
  const first = tokens[start]?.text ?? '';
  if (!STARTS_WORD.test(first)) return end;
  for (;;) {
    const [last, next] = [tokens[end - 1]?.text ?? '', touching(end)];
    if (ENDS_WORD.test(last) && STARTS_WORD.test(next) && !SHORT_FORM.test(next)) end += 1;
    else if (JOINER.test(next) && STARTS_WORD.test(touching(end + 1)) && !isMissingSpace(next, touching(end + 1)))
      end += 2;
    else if (NAME_SUFFIX.test(next) && /^\p{Lu}/u.test(first) && !STARTS_WORD.test(touching(end + 1))) end += 1;
    else return end;
  }
}

const isMissingSpace = (mark: string, after: string): boolean => /^[.:]$/.test(mark) && /^\p{Lu}\p{Ll}/u.test(after);

function join(word: Token, piece: Token): Token {
  const text = word.text + piece.text;
  const isCompound = word.text.endsWith('-') && !NOUN.test(piece.tag) && piece.tag !== 'NUM';
  return { ...word, text, tag: isCompound ? 'ADJ' : 'NOUN', isStopWord: false, isBareVerb: false };
}
