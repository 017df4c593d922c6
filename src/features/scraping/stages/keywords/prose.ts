import { singleSpaced } from '../../../../platform/html/characters.js';
import { setOf } from '../../../../platform/html/elements.js';
import { isBlock, isElement, isHeading, type PageNode, parseTree } from '../../../../platform/html/tree.js';
import { CODE_OR_ADDRESS } from '../markdown-marks.js';

export interface Prose {
  /** A line for each block, the headings among them. */
  text: string;
  headings: string[];
}

const NOT_PROSE = setOf('pre code kbd samp tt var math');
/** Stands where code was, so that the words on its two sides do not become one phrase. */
const GAP = ' * ';

/** The words of a page's content, without its code and formulas. The HTML is sanitised, and so within the tree's limits. */
export function proseOf(html: string): Prose {
  const headings: string[] = [];
  const textOf = (node: PageNode): string => {
    if (!isElement(node)) return node.replace(/\s{2,}|[^\S ]/g, ' ');
    if (node.tag === 'br') return '\n';
    if (NOT_PROSE.has(node.tag)) return GAP;
    let text = '';
    for (const child of node.children) text += textOf(child);
    // A footnote's mark would otherwise become part of the word before it.
    if (node.tag === 'sup') return /^(?:st|nd|rd|th)$/.test(text) ? text : GAP;
    if (isHeading(node)) headings.push(singleSpaced(text));
    return isBlock(node) ? `\n${text}\n` : text;
  };
  const text = textOf(parseTree(html, { maxDepth: Infinity, maxElements: Infinity }).root);
  const lines = text.split('\n').map((line) => line.trim().replace(CODE_OR_ADDRESS, GAP));
  return { text: lines.filter(Boolean).join('\n'), headings };
}
