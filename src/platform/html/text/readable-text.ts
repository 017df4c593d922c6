import { singleSpaced } from '../characters.js';
import { isElement, type PageElement, parseTree } from '../tree.js';
import { withScriptsAsText } from './superscripts.js';
import { formulaOf } from './tex.js';
import { SEPARATORS } from './without-tags.js';

const NO_LIMITS = { maxDepth: Infinity, maxElements: Infinity };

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
