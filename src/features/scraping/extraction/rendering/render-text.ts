import { singleSpaced } from '../../../../platform/html/characters.js';
import { EMBED } from '../../../../platform/html/normalising/embeds.js';
import { withScriptsAsText } from '../../../../platform/html/text/superscripts.js';
import { formulaOf } from '../../../../platform/html/text/tex.js';
import {
  isBlank,
  isBlock,
  isElement,
  type PageElement,
  type PageNode,
  rawText,
} from '../../../../platform/html/tree.js';
import { NOTE, NOTE_MARK } from './notes.js';
import { captionsOf, type Grid, gridOf } from './table-grid.js';

/** From the narrowest to the widest: where two meet, the wider stands. */
const GAPS = ['', ' ', '\t', '\n', '\n\n'];

const ENCLOSING_MARKS = new Map(Object.entries({ q: ['“', '”'], del: ['~~', '~~'], s: ['~~', '~~'] }));

/** Plain text with a blank line between paragraphs, a line for each list item or row, and a tab between cells. */
export function renderText(root: PageElement): string {
  return new TextWriter(false).textOf(root);
}

class TextWriter {
  private readonly parts: string[] = [];
  private gap = '';
  /** A note's label, which waits for the note's first word. */
  private label = '';

  constructor(private readonly isInCell: boolean) {}

  textOf(element: PageElement): string {
    this.visit(element);
    return this.parts.join('');
  }

  private separate(wanted: string): void {
    if (GAPS.indexOf(wanted) > GAPS.indexOf(this.gap)) this.gap = wanted;
  }

  private write(text: string): void {
    if (text === '') return;
    this.parts.push((this.parts.length > 0 ? this.gap : '') + this.label + text);
    this.gap = this.label = '';
  }

  private visit(node: PageNode): void {
    if (!isElement(node)) {
      const text = node.replace(/\s+/g, ' ');
      if (text.startsWith(' ')) this.separate(' ');
      this.write(text.trim());
      if (text.endsWith(' ')) this.separate(' ');
    } else if (node.tag === 'br') {
      this.separate(this.gap === '\n' ? '\n\n' : '\n');
    } else if (node.attributes[EMBED] === undefined) {
      const formula = formulaOf(node);
      const around = formula?.isDisplayed ? '\n\n' : gapAround(node);
      this.separate(around);
      if (formula) this.write(formula.tex);
      else this.writeContent(node);
      this.separate(around);
    }
  }

  private writeContent(element: PageElement): void {
    const { tag, attributes, children, parent } = element;
    if (tag === 'pre') return this.write(codeOf(element));
    if (tag === NOTE_MARK) return this.write(`[${rawText(element)}]`);
    if (tag === NOTE) this.label = `[${attributes.label}] `;
    if (this.isInCell && tag === 'li' && parent && parent.children.find(isElement) !== element) this.parts.push(';');
    const grid = tag === 'table' && !this.isInCell && gridOf(element);
    const [opening = '', closing = ''] = (!element.holdsBlocks && ENCLOSING_MARKS.get(tag)) || [];
    const shown = grid ? captionsOf(element) : withScriptsAsText(children);
    for (const child of opening && !shown.every(isBlank) ? [opening, ...shown, closing] : shown) this.visit(child);
    if (grid) this.writeGrid(grid);
  }

  private writeGrid(grid: Grid): void {
    for (const row of grid) {
      const cells = row.map((cell) => (cell ? singleSpaced(new TextWriter(true).textOf(cell)) : ''));
      this.write(cells.slice(0, cells.findLastIndex(Boolean) + 1).join('\t'));
      this.separate('\n');
    }
  }
}

/** The text of code, with its white space. */
export function codeOf(element: PageElement): string {
  const textOf = (node: PageNode): string =>
    isElement(node) && node.tag !== 'br' ? withScriptsAsText(node.children).map(textOf).join('') : rawText(node);
  const text = textOf(element);
  return element.tag === 'pre' ? text.replace(/^\n+/, '').trimEnd() : text;
}

function gapAround(element: PageElement): string {
  if (element.tag === 'td' || element.tag === 'th') return '\t';
  if (/^(?:li|tr|dt|dd|thead|tbody|tfoot)$/.test(element.tag)) return '\n';
  return isBlock(element) ? '\n\n' : '';
}
