import { classTest, HIDDEN_ELEMENTS, setOf } from '../../elements.js';
import {
  append,
  type Attributes,
  createElement,
  isBlank,
  isBlock,
  isElement,
  type PageElement,
  type PageNode,
  textWithin,
} from '../../tree.js';

export const isGutterClass = classTest(`
  line[-_]?n(?:o|um|umber|r)s? linenodiv line-numbers-(?:rows|wrapper) lnt? lnr gutter rouge-gutter blob-num hljs-ln-numbers
  (?:crayon|urvanov-syntax-highlighter)-nums CodeMirror-(?:gutter-wrapper|linenumber) cm-gutters
  react-syntax-highlighter-line-number code-line-number`);
const isLineClass = classTest('line code-line token-line ec-line cm-line highlight-line giallo-l');
const isControlClass = classTest('toolbar copy copy-?(?:button|btn|code|code-button) code-copy(?:-button)? clipboard');
/** Markup that the author added, as opposed to the highlighter's colours. */
const MEANINGFUL = setOf('a b strong em i mark ins del s u sub sup var kbd samp img');

export const isNumbering = (element: PageElement): boolean => /^[\d\s.:|]*$/.test(textWithin(element, 6));

/** Whether an element holds line numbers. Its text must agree, since the same classes also go on whole blocks. */
export function isGutter(element: PageElement): boolean {
  const { tag, attributes } = element;
  if (tag === 'code' || isLineClass(attributes)) return false;
  if (isGutterClass(attributes) || (tag === 'td' && attributes.class === 'number')) return isNumbering(element);
  // A highlighter that writes styles and no classes sets its numbers apart by these.
  const isSetApart = tag === 'span' && /user-select\s*:\s*none|padding/.test(attributes.style ?? '');
  return isSetApart && /^\s*\d+[\s.:|]*$/.test(textWithin(element, 2));
}

const isLineSpan = (attributes: Attributes): boolean =>
  isLineClass(attributes) || 'data-line' in attributes || /display\s*:\s*(?:block|flex)/.test(attributes.style ?? '');

const isControl = ({ tag, attributes }: PageElement): boolean =>
  tag === 'button' || HIDDEN_ELEMENTS.has(tag) || (tag !== 'code' && tag !== 'pre' && isControlClass(attributes));

/** The content of a code block as text with line breaks, whichever elements laid its lines out. */
export function linesOf(nodes: PageNode[]): PageNode[] {
  const lines: PageNode[] = [];
  new LineWriter().write(nodes, lines);
  if (typeof lines[0] === 'string') lines[0] = lines[0].replace(/^\s*\n/, '');
  const last = lines.at(-1);
  if (typeof last === 'string') lines[lines.length - 1] = last.trimEnd();
  return lines;
}

class LineWriter {
  private isAtLineStart = true;
  private textsWritten = 0;
  /** What ended the last line, while its break is not yet written: a newline that follows in the source is that break. */
  private endedBy: 'block' | 'span' | 'br' | undefined;

  write(nodes: PageNode[], output: PageNode[]): void {
    const holdsBlocks = nodes.some((node) => isElement(node) && isBlock(node));
    for (const node of nodes) {
      if (isElement(node)) this.writeElement(node, output);
      // Between blocks, white space only indents the HTML.
      else if (!(holdsBlocks && isBlank(node) && node.includes('\n'))) this.writeText(node, output);
    }
  }

  private writeText(source: string, output: PageNode[]): void {
    const text = source.replace(/\r\n?/g, '\n').replaceAll('\u00a0', ' ').replaceAll('\u200b', '');
    if (text === '') return;
    append(output, this.endedBy && !text.startsWith('\n') ? `\n${text}` : text);
    this.endedBy = undefined;
    this.isAtLineStart = text.endsWith('\n');
    this.textsWritten++;
  }

  private writeElement(element: PageElement, output: PageNode[]): void {
    const { tag, attributes, children } = element;
    if (isControl(element) || isGutter(element)) return;
    if (tag === 'br') {
      if (this.endedBy === 'block' || this.endedBy === 'br') this.writeText('\n', output);
      this.endedBy = 'br';
    } else if (isBlock(element) && tag !== 'td' && tag !== 'th') {
      if (this.endedBy || !this.isAtLineStart) this.writeText('\n', output);
      this.writeLine(children, 'block', output);
    } else if (isLineSpan(attributes)) {
      if (this.endedBy) this.writeText('\n', output);
      this.writeLine(children, 'span', output);
    } else if (MEANINGFUL.has(tag) && (tag === 'img' || children.length > 0) && (tag !== 'a' || attributes.href)) {
      const kept = createElement(tag, [], attributes);
      this.write(children, kept.children);
      if (tag === 'img' || kept.children.length > 0) output.push(kept);
    } else this.write(children, output);
  }

  private writeLine(children: PageNode[], kind: 'block' | 'span', output: PageNode[]): void {
    const before = this.textsWritten;
    this.write(children, output);
    if (this.textsWritten === before || !this.isAtLineStart) this.endedBy ??= kind;
  }
}
