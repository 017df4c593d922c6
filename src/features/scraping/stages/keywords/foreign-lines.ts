/** Words that are common in English, and in no other language. */
const ENGLISH = /\b(?:the|and|of|to|that|with|this|from|have|which|you|your|are|is|it|for)\b/gi;
/** The commonest words of the other languages that use Latin letters most, and of the printer's filler "lorem ipsum". */
const NOT_ENGLISH = new RegExp(
  `(?<![^ ])(?:${`de la el los las que en y por para con una del le les des et est une pour dans du der die das und
  ist nicht mit für von zu den il di che per non della sono não uma com os em het een van voor niet lorem ipsum dolor
  amet consectetur elit sed ut`
    .split(/\s+/)
    .join('|')})(?![^ ,.])`,
  'g',
);
const OTHER_SCRIPT = /(?![\p{sc=Latin}\p{sc=Common}])\p{L}/gu;
const MIN_SIGNS = 3;
/** English does not run to so many words in lower case without one of its own small words. */
const LONG_CLAUSE = /(?: \p{Ll}{3,30},?){9}/u;

const count = (line: string, pattern: RegExp): number => line.match(pattern)?.length ?? 0;

/**
 * Drops the lines that are plainly in another language than the page, such as a quotation or a notice. The page's
 * grammar does not apply to them, so their small words would pass for its nouns.
 */
export function withoutForeignLines(text: string, language: string): string {
  const isForeign = (line: string): boolean =>
    language === 'en'
      ? line.search(ENGLISH) < 0 &&
        (count(line, NOT_ENGLISH) >= MIN_SIGNS || LONG_CLAUSE.test(line) || count(line, OTHER_SCRIPT) > line.length / 2)
      : count(line, ENGLISH) >= Math.max(MIN_SIGNS, line.length / 40) && count(line, NOT_ENGLISH) < MIN_SIGNS;
  return text
    .split('\n')
    .filter((line) => !isForeign(line))
    .join('\n');
}
