import { normalised } from '../../../platform/html/characters.js';
import { textOfSanitised } from '../../../platform/html/text/without-tags.js';

/** Scripts in which a word can begin at any character. Korean has spaces, but joins particles to its words. */
const UNSPACED = ['Han', 'Hiragana', 'Katakana', 'Hangul', 'Bopomofo', 'Thai', 'Lao', 'Khmer', 'Myanmar', 'Tibetan']
  .map((script) => `\\p{scx=${script}}`)
  .join('');

const BEYOND_ASCII = /[^\0-\x7f]+/g;
/** Soft hyphens, joiners and the like. A zero-width space does end a word. */
const INVISIBLE = /(?!\u200b)\p{Default_Ignorable_Code_Point}/gu;
/** Accents, and the vowel marks that Hebrew and Arabic mostly leave out. Other scripts spell with their marks. */
const ACCENTS = /(?=\p{M})[\u0300-\u06ff\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\ufe20-\ufe2f]|\u0640/gu;
const SEPARATORS = /[^\p{L}\p{N}\p{M}\p{Emoji_Presentation}\p{Extended_Pictographic}¶]|[©®™\u02b9-\u02bf]/gu;
const CLAUSE_END = new RegExp(`(?<=(?=\\p{L})[${UNSPACED}])[。、，！？；：]+(?=(?=\\p{L})[${UNSPACED}])|¶`, 'gu');
const STANDS_ALONE = new RegExp(`[${UNSPACED}\\p{Emoji_Presentation}\\p{Extended_Pictographic}¶]\\p{M}*`, 'gu');
/** Letters that Unicode does not take apart, as people type them without the key. */
const PLAIN: Record<string, string> = { Æ: 'AE', Œ: 'OE', Ø: 'O', Ł: 'L', Đ: 'D', Ð: 'D', Ħ: 'H', Ŧ: 'T', Þ: 'TH' };
const NOT_PLAIN = new RegExp(`[${Object.keys(PLAIN).join('')}]`, 'g');

/**
 * Makes text ready for FTS5's `ascii` tokenizer, which folds and splits ASCII and takes all else for letters. In unspaced
 * scripts each character becomes a token, so that a word of any length is found as a phrase, with no dictionary.
 */
export function foldWords(text: string): string {
  return text.replace(BEYOND_ASCII, foldRun);
}

/** `foldWords` for the parts of an entry. */
export function foldHtml(html: string[]): string {
  return foldWords(html.map(textOfSanitised).join(' '));
}

function foldRun(run: string): string {
  // A marker token ends each clause, so that characters on both sides of its punctuation do not match as one word.
  // Symbols go before decomposing, which would make letters of ™, and again after, which makes a slash in ½.
  const words = run
    .replace(INVISIBLE, '')
    .replace(CLAUSE_END, (end) => (end === '¶' ? ' ' : '¶'))
    .replace(SEPARATORS, ' ');
  const folded = normalised(words, 'NFKD').replace(ACCENTS, '').toLowerCase().toUpperCase();
  return normalised(folded, 'NFC')
    .replace(NOT_PLAIN, (letter) => PLAIN[letter] ?? letter)
    .replace(SEPARATORS, ' ')
    .replace(STANDS_ALONE, ' $& ');
}
