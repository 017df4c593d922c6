import type { ElementContent, Properties } from 'hast';
import { toMdast } from 'hast-util-to-mdast';
import { gfmToMarkdown } from 'mdast-util-gfm';
import { type Options, toMarkdown } from 'mdast-util-to-markdown';
import { linkAddress, webAddress } from '../../../../platform/html/addresses.js';
import { singleSpaced } from '../../../../platform/html/characters.js';
import { setOf, TABLE_PARTS } from '../../../../platform/html/elements.js';
import {
  childElements,
  findAll,
  isBlock,
  isElement,
  isHeading,
  type PageElement,
  type PageNode,
  rawText,
} from '../dom/page-tree.js';

/** Each level indents every line under it, so deeper lists and quotations are written flat. */
const MAX_INDENTS = 8;
/** The library recurses, so blocks that are nested deeper than this are run together. */
const MAX_DEPTH = 100;
/** A table is padded to a full grid, so a small page could otherwise give a huge result. */
const MAX_CELLS_ADDED = 10_000;
const INDENTING = setOf('ul ol blockquote');
const EMPHASIS = new Map(Object.entries({ b: 'b', strong: 'b', i: 'i', em: 'i', del: 's', s: 's' }));
const INLINE_CODE = setOf('code pre kbd samp tt');
const STYLE: Options = {
  bullet: '-',
  rule: '-',
  // The library's own form of a line break is a backslash, which shows as text at the end of a block.
  handlers: { break: () => '  \n' },
  extensions: [gfmToMarkdown({ tablePipeAlign: false })],
};

/** What encloses a node. */
interface Context {
  baseUrl: string;
  indents: number;
  depth: number;
  /** In a link, a heading or a table cell, where Markdown allows no blocks and no line breaks. */
  oneLine?: boolean;
  inLink?: boolean;
  inEmphasis?: boolean;
  inGrid?: boolean;
  inList?: boolean;
}

/** GitHub-flavoured Markdown in which the page's own text can never act as markup. */
export function renderMarkdown(root: PageElement, baseUrl: string): string {
  const children = childrenToHast(root.children, { baseUrl, indents: 0, depth: 0 });
  return toMarkdown(toMdast({ type: 'root', children }), STYLE).trim();
}

const text = (value: string): ElementContent => ({ type: 'text', value });

function element(tagName: string, children: ElementContent[], properties: Properties = {}): ElementContent {
  return { type: 'element', tagName, properties, children };
}

/** The markers of two emphases or code spans that touch would run together, so those of one kind are joined. */
function childrenToHast(nodes: PageNode[], context: Context): ElementContent[] {
  const children: ElementContent[] = [];
  for (const child of nodes.flatMap((node) => toHast(node, context))) {
    const last = children.at(-1);
    const touches = last?.type === 'element' && child.type === 'element' && last.tagName === child.tagName;
    if (touches && /^(?:b|i|s|code)$/.test(child.tagName)) for (const each of child.children) last.children.push(each);
    else children.push(child);
  }
  return children;
}

/** A node in the library's form, reduced to what Markdown can hold at that place. */
function toHast(node: PageNode, context: Context): ElementContent[] {
  if (!isElement(node)) return [text(node)];
  const { tag, attributes } = node;
  const { baseUrl, oneLine, indents } = context;
  const content = (inner?: Partial<Context>): ElementContent[] =>
    childrenToHast(node.children, { ...context, depth: context.depth + Number(isBlock(node)), ...inner });

  if (tag === 'br') return [oneLine ? text(' ') : element('br', [])];
  if (tag === 'img') {
    const src = webAddress(attributes.src ?? '', baseUrl);
    return src ? [element('img', [], { src, alt: singleSpaced(attributes.alt ?? '') })] : [];
  }
  if (tag === 'pre' && !oneLine) return codeBlock(node);
  if (INLINE_CODE.has(tag)) {
    const code = rawText(node);
    // Parsers look for the end of a table cell or of a link's label before they look for code.
    return (context.inGrid && code.includes('\\|')) || (context.inLink && code.includes(']'))
      ? [text(code)]
      : trimmed('code', [text(code)]);
  }
  const href = tag === 'a' && !context.inLink && attributes.href && linkAddress(attributes.href, baseUrl);
  // A link around blocks stays one link, so that a listing's cards keep their addresses.
  if (href) return trimmed('a', content({ oneLine: true, inLink: true }), { href });
  const emphasis = EMPHASIS.get(tag);
  if (emphasis && !context.inEmphasis && !node.holdsBlocks) return trimmed(emphasis, content({ inEmphasis: true }));
  if (!isBlock(node)) return content();
  if (oneLine || context.depth > MAX_DEPTH) return [text(' '), ...content(), text(' ')];

  if (tag === 'hr') return [element('hr', [])];
  if (isHeading(node)) return [element(tag, content({ oneLine: true }))];
  if (tag === 'table') return table(node, context);
  if (context.inGrid && TABLE_PARTS.has(tag)) {
    const spans = { colSpan: spanOf(attributes.colspan), rowSpan: spanOf(attributes.rowspan) };
    return tag === 'td' || tag === 'th' ? [element(tag, content({ oneLine: true }), spans)] : [element(tag, content())];
  }
  if (INDENTING.has(tag) && indents < MAX_INDENTS) {
    const start = /^\d{1,8}$/.test(attributes.start ?? '') ? Number(attributes.start) : undefined;
    return [element(tag, content({ indents: indents + 1, inList: tag !== 'blockquote' }), { start })];
  }
  return [element(tag === 'li' && context.inList ? 'li' : 'div', content({ inList: false }))];
}

/** Markers must touch their text, so the spaces and line breaks at the ends of `children` go outside the element. */
function trimmed(tagName: string, children: ElementContent[], properties?: Properties): ElementContent[] {
  const pieces = children.flatMap((child) =>
    child.type === 'text' ? child.value.split(/(\s+)/).filter(Boolean).map(text) : child,
  );
  const isVisible = (piece: ElementContent): boolean =>
    piece.type === 'element' ? piece.tagName !== 'br' : /\S/.test(piece.value);
  const [start, end] = [pieces.findIndex(isVisible), pieces.findLastIndex(isVisible) + 1];
  return start < 0
    ? pieces
    : [...pieces.slice(0, start), element(tagName, pieces.slice(start, end), properties), ...pieces.slice(end)];
}

function codeBlock(pre: PageElement): ElementContent[] {
  const code = rawText(pre).replace(/\r\n?/g, '\n').replace(/^\n+/, '').trimEnd();
  const classes = [pre, ...childElements(pre)].map(({ attributes }) => attributes.class).join(' ');
  const language = /\blang(?:uage)?-([\w+#-]+)/.exec(classes)?.[1];
  return code
    ? [element('pre', [element('code', [text(code)], { className: language ? [`language-${language}`] : [] })])]
    : [];
}

const spanOf = (written = ''): number => Math.max(1, Number.parseInt(written) || 1);

/** A table that lays out a page, or is too broken to be a grid, becomes paragraphs. */
function table(node: PageElement, context: Context): ElementContent[] {
  const parts = childElements(node).flatMap((part) =>
    /^t(?:head|body|foot)$/.test(part.tag) ? childElements(part) : [part],
  );
  const rows = parts.filter(({ tag }) => tag === 'tr');
  const isGrid =
    fitsGrid(rows.map(childElements)) &&
    parts.every(({ tag }) => /^(?:tr|caption|col|colgroup)$/.test(tag)) &&
    findAll(node, ({ tag }) => /^(?:table|h\d|pre|blockquote)$/.test(tag)).length === 0;
  const convert = (nodes: PageNode[], inGrid: boolean): ElementContent[] =>
    childrenToHast(nodes, { ...context, depth: context.depth + 1, inGrid });
  if (!isGrid) return [element('div', convert(node.children, false))];
  return [
    ...convert(
      parts.filter(({ tag }) => tag === 'caption'),
      false,
    ),
    element('table', convert(rows, true)),
  ];
}

function fitsGrid(rows: PageElement[][]): boolean {
  const cells = rows.flat();
  const width = rows.reduce((widest, row) => Math.max(widest, row.length), 0);
  const spanned = cells.reduce(
    (sum, { attributes }) => sum + spanOf(attributes.colspan) * spanOf(attributes.rowspan) - 1,
    0,
  );
  const isCell = ({ tag }: PageElement): boolean => tag === 'td' || tag === 'th';
  return (
    rows.length >= 2 &&
    width >= 2 &&
    cells.every(isCell) &&
    spanned + rows.length * width - cells.length <= MAX_CELLS_ADDED
  );
}
