const LONGEST_HEADLINE = 200;
const WORD = /[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu;
const CAPITALISED_INSIDE_SENTENCE = /(?<=[\p{Ll},] )(?:\p{Lu}[\p{L}\p{M}\p{N}]*[ -]?)+/gu;
const PLAIN_CAPITAL = /^\p{Lu}\p{Ll}*$/u;
/** Title Case leaves only short words, such as "of" and "with", in lower case. */
const LONG_LOWER_CASE_WORD = /(?:^| )\p{Ll}{5}/u;

const isShouted = (line: string): boolean => !/\p{Ll}/u.test(line);

const isTitleCase = (line: string): boolean =>
  line.length <= LONGEST_HEADLINE &&
  !LONG_LOWER_CASE_WORD.test(line) &&
  / \p{Lu}/u.test(line) &&
  (!line.endsWith('.') || isShouted(line));

/**
 * A line in Title Case looks to the tagger like one long name. This puts its words in lower case, but for those that
 * the sentences of the text also write with a capital.
 */
export function inSentenceCase(text: string): string {
  const lines = text.split('\n');
  if (!lines.some(isTitleCase)) return text;
  const sentences = lines.filter((line) => !isTitleCase(line)).join('\n');
  const names = new Set(sentences.match(CAPITALISED_INSIDE_SENTENCE)?.join(' ').match(WORD));
  const recase = (line: string): string => {
    const lowersAll = isShouted(line);
    return line.replace(WORD, (word) =>
      !names.has(word) && (lowersAll || PLAIN_CAPITAL.test(word)) ? word.toLowerCase() : word,
    );
  };
  return lines.map((line) => (isTitleCase(line) ? recase(line) : line)).join('\n');
}
