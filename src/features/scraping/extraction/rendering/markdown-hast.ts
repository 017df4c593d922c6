import type { ElementContent, Properties } from 'hast';
import { cleanLink, webAddress } from '../../../../platform/html/addresses.js';
import { singleSpaced } from '../../../../platform/html/characters.js';
import { setOf } from '../../../../platform/html/elements.js';
import { withScriptsAsText } from '../../../../platform/html/text/superscripts.js';
import { type Formula, formulaOf } from '../../../../platform/html/text/tex.js';
import {
  childElements,
  isBlank,
  isBlock,
  isElement,
  isHeading,
  type PageElement,
  type PageNode,
  rawText,
} from '../../../../platform/html/tree.js';
import { fileOf } from '../dom/preserve.js';
import { markdownTex, withFormulas } from './markdown-tex.js';
import { NOTE, NOTE_MARK } from './notes.js';
import { codeOf } from './render-text.js';
import { captionsOf, gridOf } from './table-grid.js';

/** Stands for a formula, and has its Markdown in `value`. */
export const TEX = 'tex';

/** Each level indents every line under it, so deeper lists and quotations are written flat. */
const MAX_INDENTS = 8;
/** The library recurses, so blocks that are nested deeper than this are run together. */
const MAX_DEPTH = 100;
const INDENTING = setOf('ul ol blockquote');
const EMPHASIS = new Map(Object.entries({ b: 'b', strong: 'b', i: 'i', em: 'i', del: 's', s: 's' }));
const INLINE_CODE = setOf('code pre kbd samp tt');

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

/** The tree in the form that the Markdown library takes, reduced to what Markdown can hold. */
export function toMarkdownHast(root: PageElement, baseUrl: string): ElementContent[] {
  return childrenToHast(root.children, { baseUrl, indents: 0, depth: 0 });
}

const text = (value: string): ElementContent => ({ type: 'text', value });

function element(tagName: string, children: ElementContent[], properties: Properties = {}): ElementContent {
  return { type: 'element', tagName, properties, children };
}

/** The markers of two emphases or code spans that touch would run together, so those of one kind are joined. */
function childrenToHast(nodes: PageNode[], context: Context): ElementContent[] {
  const children: ElementContent[] = [];
  const converted: ElementContent[][] = [];
  for (const node of withFormulas(withScriptsAsText(nodes))) {
    converted.push(typeof node === 'object' && 'tex' in node ? formula(node, context, false) : toHast(node, context));
  }
  for (const child of converted.flat()) {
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
  const tex = formulaOf(node);
  if (tex) return formula(tex, context, true);
  if (tag === NOTE_MARK) return [custom(tag, rawText(node))];
  if (tag === NOTE) {
    return [
      element(tag, childrenToHast(node.children, { baseUrl, indents, depth: context.depth }), {
        value: attributes.label,
      }),
    ];
  }
  if (tag === 'video' || tag === 'audio') return player(node, context);
  if (tag === 'img') {
    const src = webAddress(attributes.src ?? '', baseUrl);
    return src ? [element('img', [], { src, alt: singleSpaced(attributes.alt ?? '') })] : [];
  }
  if (tag === 'pre' && !oneLine) return codeBlock(node);
  if (INLINE_CODE.has(tag)) {
    const code = codeOf(node);
    // Parsers look for the end of a table cell or of a link's label before they look for code.
    return (context.inGrid && code.includes('\\|')) || (context.inLink && code.includes(']'))
      ? [text(code)]
      : trimmed('code', [text(code)]);
  }
  const href = tag === 'a' && !context.inLink && attributes.href && cleanLink(attributes.href, baseUrl);
  // A link around blocks stays one link, so that a listing's cards keep their addresses.
  if (href) return trimmed('a', content({ oneLine: true, inLink: true }), { href });
  if (tag === 'q' && !node.holdsBlocks) return [text('“'), ...content(), text('”')];
  const emphasis = EMPHASIS.get(tag);
  if (emphasis && !context.inEmphasis && !node.holdsBlocks) return trimmed(emphasis, content({ inEmphasis: true }));
  if (!isBlock(node)) return content();
  const isLaterItem = context.inGrid && tag === 'li' && node.parent?.children.find(isElement) !== node;
  if (isLaterItem) return [text('; '), ...content()];
  if (context.inGrid && tag === 'li') return content();
  if (oneLine || context.depth > MAX_DEPTH) return [text(' '), ...content(), text(' ')];

  if (tag === 'hr') return [element('hr', [])];
  if (isHeading(node)) return [element(tag, content({ oneLine: true }))];
  if (tag === 'table') return table(node, context);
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
  const code = codeOf(pre);
  const classes = [pre, ...childElements(pre)].map(({ attributes }) => attributes.class).join(' ');
  const language = /\blang(?:uage)?-([\w+#-]+)/.exec(classes)?.[1];
  return code
    ? [element('pre', [element('code', [text(code)], { className: language ? [`language-${language}`] : [] })])]
    : [];
}

/** Its text only keeps the library from taking the element for an empty one, and joining the spaces around it. */
const custom = (tagName: string, value: string): ElementContent => element(tagName, [text('x')], { value });

function formula(
  written: Formula,
  { oneLine, inGrid = false, inEmphasis }: Context,
  mayStandAlone: boolean,
): ElementContent[] {
  if (written.tex === '') return [];
  const tex = custom(TEX, markdownTex(written, inGrid));
  return [written.isDisplayed && mayStandAlone && !oneLine && !inEmphasis ? element('div', [tex]) : tex];
}

/** Markdown has no players, so one becomes a link to its file, around its poster. */
function player(node: PageElement, context: Context): ElementContent[] {
  const href = webAddress(fileOf(node) ?? '', context.baseUrl);
  const src = webAddress(node.attributes.poster ?? '', context.baseUrl);
  const alt = node.tag === 'video' ? 'Video' : 'Audio';
  const label = src ? element('img', [], { src, alt }) : text(alt);
  return href && !context.inLink ? [element('a', [label], { href })] : [];
}

/** A table without a grid becomes paragraphs. */
function table(node: PageElement, context: Context): ElementContent[] {
  const inner = { ...context, depth: context.depth + 1 };
  const grid = gridOf(node);
  if (!grid) return [element('div', childrenToHast(node.children, inner))];
  const cellOf = (tagName: string, cell: PageElement | undefined): ElementContent =>
    element(
      tagName,
      childrenToHast(!cell || cell.children.every(isBlank) ? [] : cell.children, {
        ...inner,
        inGrid: true,
        oneLine: true,
      }),
    );
  // Markdown needs a row of headings. The library adds an empty one above a first row of data.
  const hasHeadings =
    grid.length === 1 || grid[0]?.some((cell) => cell?.tag === 'th' || cell?.parent?.parent?.tag === 'thead');
  const rows = grid.map((cells, row) =>
    element(
      'tr',
      cells.map((cell) => cellOf(row === 0 && hasHeadings ? 'th' : 'td', cell)),
    ),
  );
  return [...childrenToHast(captionsOf(node), inner), element('table', rows)];
}
