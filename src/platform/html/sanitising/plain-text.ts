import { decodeHTML } from 'entities';
import { singleSpaced } from '../characters.js';
import { BLOCK_ELEMENTS, MATHML_TOKENS, TABLE_PARTS } from '../elements.js';
import { withScriptsAsText } from '../text/superscripts.js';
import { formulaOf } from '../text/tex.js';
import { isElement, type PageElement, parseTree } from '../tree.js';
import { filterHtml } from './sanitise.js';

const SEPARATORS = new Set([...BLOCK_ELEMENTS, ...TABLE_PARTS, 'audio', 'br', 'img', 'rt', 'video']);
const SEPARATING_TAG = `</?(?:${[...SEPARATORS].join('|')})\\b[^>]*>`;
const BETWEEN_BLOCKS = new RegExp(SEPARATING_TAG, 'g');
/** The tokens of a formula and the mark of a footnote are words of their own. */
const BETWEEN_WORDS = new RegExp(
  `${SEPARATING_TAG}|</?(?:${[...MATHML_TOKENS].join('|')})\\b[^>]*>|<a [^>]*href="#[^>]*>|<sup\\b[^>]*>(?=<a )`,
  'g',
);
const NO_LIMITS = { maxDepth: Infinity, maxElements: Infinity };

const withoutTags = (html: string, separators: RegExp): string =>
  decodeHTML(html.replace(separators, ' ').replace(/<[^>]*>/g, ''));

/** The words of what `sanitiseHtml` wrote, in which every angle bracket belongs to a tag. */
export function textOfSanitised(html: string): string {
  return withoutTags(html, BETWEEN_WORDS);
}

/** The characters between the tags, on one line. Stored identities hash titles in this form, so it must not change. */
export function htmlToText(html: string): string {
  return singleSpaced(withoutTags(filterHtml(html, 'about:blank'), BETWEEN_BLOCKS));
}

/** What a reader would see of sanitised HTML, on one line. Unlike `htmlToText`, it keeps the meaning of formulas and superscripts. */
export function readableLine(html: string): string {
  return singleSpaced(readableText(parseTree(html, NO_LIMITS).root));
}

/** As `readableLine`, for a normalised element, and with its white space as it is. */
export function readableText(element: PageElement): string {
  const formula = formulaOf(element);
  if (formula) return formula.tex;
  const text = withScriptsAsText(element.children)
    .map((child) => (isElement(child) ? readableText(child) : child))
    .join('');
  return SEPARATORS.has(element.tag) ? ` ${text} ` : text;
}
