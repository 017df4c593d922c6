import { foldWords } from './words.js';

const QUOTE = '"“”„‟«»＂「」『』';
/** A quote that is never closed runs to the end. */
const TERM = new RegExp(`([-−－]?)(?:[${QUOTE}]([^${QUOTE}]*)[${QUOTE}]?([*＊]?)|([^\\s${QUOTE}]+))`, 'g');
const TOKEN = /[a-z\d\x80-\uffff]+/gi;

export interface SearchTerms {
  /** For FTS5's MATCH. All of the user's text in it is inside quotes. */
  expression: string;
  /** The query has only exclusions, which FTS5 cannot answer: `expression` then finds what to leave out. */
  inverted: boolean;
  hasPrefix: boolean;
}

/** Reads words, "phrases", -exclusions and prefixes*. Gives undefined when `q` holds nothing that an entry could. */
export function parseSearch(q: string): SearchTerms | undefined {
  const [wanted, unwanted] = [new Set<string>(), new Set<string>()];
  let hasPrefix = false;
  for (const [, minus, phrase, star, word] of q.matchAll(TERM)) {
    const text = phrase ?? word ?? '';
    const tokens = foldWords(text).match(TOKEN);
    if (!tokens) continue;
    const isPrefix = Boolean(star) || /[*＊]$/.test(text);
    hasPrefix ||= isPrefix;
    (minus ? unwanted : wanted).add(`"${tokens.join(' ')}"${isPrefix ? '*' : ''}`);
  }
  const [all, any] = [[...wanted].join(' AND '), [...unwanted].join(' OR ')];
  if (!all && !any) return undefined;
  return { expression: all && any ? `(${all}) NOT (${any})` : all || any, inverted: !all, hasPrefix };
}
