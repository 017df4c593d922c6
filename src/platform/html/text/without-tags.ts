import { decodeHTML } from 'entities';
import { BLOCK_ELEMENTS, MATHML_TOKENS, TABLE_PARTS } from '../elements.js';

/** The elements that part the text before them from the text after. */
export const SEPARATORS = new Set([...BLOCK_ELEMENTS, ...TABLE_PARTS, 'audio', 'br', 'img', 'rt', 'video']);
const SEPARATING_TAG = `</?(?:${[...SEPARATORS].join('|')})\\b[^>]*>`;
export const BETWEEN_BLOCKS = new RegExp(SEPARATING_TAG, 'g');
/** The tokens of a formula and the mark of a footnote are words of their own. */
const BETWEEN_WORDS = new RegExp(
  `${SEPARATING_TAG}|</?(?:${[...MATHML_TOKENS].join('|')})\\b[^>]*>|<a [^>]*href="#[^>]*>|<sup\\b[^>]*>(?=<a )`,
  'g',
);

/** The text of what the sanitiser wrote, in which every angle bracket belongs to a tag. Each separator becomes a space. */
export function withoutTags(html: string, separators: RegExp): string {
  return decodeHTML(html.replace(separators, ' ').replace(/<[^>]*>/g, ''));
}

/** The words of what `sanitiseHtml` wrote. */
export function textOfSanitised(html: string): string {
  return withoutTags(html, BETWEEN_WORDS);
}
