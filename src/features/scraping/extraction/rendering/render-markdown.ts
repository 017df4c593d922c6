import { fenceFor, inlineLines } from './markdown-inline.js';
import {
  childElements,
  isBlock,
  isElement,
  isHeading,
  type PageElement,
  type PageNode,
  rawText,
} from '../dom/page-tree.js';

/** Each level indents every line under it, so deeper lists and quotations are written flat. */
const DEEPEST_INDENT = 8;

interface Context {
  baseUrl: string;
  indents: number;
}

/** GitHub-flavoured Markdown in which the page's own text can never act as markup. */
export function renderMarkdown(root: PageElement, baseUrl: string): string {
  return blocksOf(root.children, { baseUrl, indents: 0 }).join('\n\n');
}

function blocksOf(nodes: PageNode[], context: Context, blocks: string[] = []): string[] {
  let run: PageNode[] = [];
  const endRun = (): void => {
    const lines = inlineLines(run, context.baseUrl).join('\n').trim();
    if (lines !== '') for (const paragraph of lines.split(/\n{2,}/)) blocks.push(paragraph.replaceAll('\n', '  \n'));
    run = [];
  };
  for (const node of nodes) {
    if (!isElement(node) || !standsApart(node)) {
      run.push(node);
      continue;
    }
    endRun();
    const block = blockOf(node, context);
    if (block === null) blocksOf(node.children, context, blocks);
    else if (block !== '') blocks.push(block);
  }
  endRun();
  return blocks;
}

/** A link around blocks stays one link, so that a listing's cards keep their addresses. */
const standsApart = (element: PageElement): boolean => isBlock(element) || (element.holdsBlocks && element.tag !== 'a');

/** Null for an element that only groups others. */
function blockOf(element: PageElement, context: Context): string | null {
  const { tag } = element;
  if (isHeading(element)) {
    const title = oneLine(element, context).replace(/ #(?=#*$)/, ' \\#');
    return title && `${'#'.repeat(Number(tag[1]))} ${title}`;
  }
  if (tag === 'hr') return '---';
  if (tag === 'pre') return codeBlock(element);
  if (tag === 'table') return table(element, context);
  if (context.indents >= DEEPEST_INDENT) return null;
  const inner = { ...context, indents: context.indents + 1 };
  if (tag === 'ul' || tag === 'ol') return list(element, inner);
  if (tag !== 'blockquote') return null;
  const quoted = blocksOf(element.children, inner).join('\n\n');
  return quoted && `> ${quoted.replaceAll('\n', '\n> ')}`;
}

const oneLine = (element: PageElement, { baseUrl }: Context): string =>
  inlineLines(element.children, baseUrl).join(' ').trim();

function codeBlock(element: PageElement): string {
  const code = rawText(element).replace(/\r\n?/g, '\n').replace(/^\n+/, '').trimEnd();
  const classes = [element, ...childElements(element)].map(({ attributes }) => attributes.class).join(' ');
  const language = /\blang(?:uage)?-([\w+#-]+)/.exec(classes)?.[1] ?? '';
  const fence = fenceFor(code, 3);
  return code && `${fence}${language}\n${code}\n${fence}`;
}

function list({ tag, attributes, children }: PageElement, context: Context): string {
  const first = /^\d{1,8}$/.test(attributes.start ?? '') ? Number(attributes.start) : 1;
  return children
    .map((item) => blocksOf([item], context).join('\n\n'))
    .filter((item) => item !== '')
    .map((item, index) => {
      const marker = tag === 'ol' ? `${first + index}. ` : '- ';
      return marker + item.replace(/\n(?!\n)/g, `\n${' '.repeat(marker.length)}`);
    })
    .join('\n');
}

const holdsLayout = (element: PageElement): boolean =>
  childElements(element).some((child) => /^(?:table|h\d|pre|blockquote)$/.test(child.tag) || holdsLayout(child));

/** Null for a table that lays a page out, or is too broken to be a grid: its cells become paragraphs. */
function table(element: PageElement, context: Context): string | null {
  const parts = childElements(element).flatMap((part) =>
    /^t(?:head|body|foot)$/.test(part.tag) ? childElements(part) : [part],
  );
  const captions = parts.filter(({ tag }) => tag === 'caption');
  const rows = parts.filter(({ tag }) => tag === 'tr').map(childElements);
  const width = rows.reduce((widest, cells) => Math.max(widest, cells.length), 0);
  const stray = parts.some(({ tag }) => !/^(?:tr|caption|col|colgroup)$/.test(tag));
  if (rows.length < 2 || width < 2 || stray || holdsLayout(element)) return null;
  const [header = [], ...body] = rows.map((cells) => cells.map((cell) => oneLine(cell, context)));
  const fill = (cell: (column: number) => string): string[] => Array.from({ length: width }, (_, i) => cell(i));
  const grid = [fill((column) => header[column] ?? ''), fill(() => '---'), ...body];
  return [...blocksOf(captions, context), grid.map((cells) => `| ${cells.join(' | ')} |`).join('\n')].join('\n\n');
}
