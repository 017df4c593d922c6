import { linkAddress, webAddress } from '../../../../platform/html/addresses.js';
import { singleSpaced } from '../../../../platform/html/characters.js';
import { setOf } from '../../../../platform/html/elements.js';
import { isBlock, isElement, type PageElement, type PageNode, rawText } from '../dom/page-tree.js';

const EMPHASIS = new Map(Object.entries({ b: '**', strong: '**', i: '*', em: '*', del: '~~', s: '~~' }));
const CODE = setOf('code pre kbd samp tt');
const LETTER = /[\p{L}\p{N}]/u;

/** Plain text, code or finished Markdown; any other kind is the marker of an emphasis around finished Markdown. */
interface Span {
  kind: string;
  text: string;
}

/** Escapes what is markup anywhere in a line. A final `!` would make an image of a link that follows. */
const escapeText = (text: string): string => text.replace(/[\\`*_[\]<>|~]|&(?=#|\w+;|\w*$)|!$/g, '\\$&');

/** Escapes what is markup only at the start of a line: headings, bullets, rules and numbered items. */
const escapeLineStart = (line: string): string =>
  line.replace(/^[#+=:-]/, '\\$&').replace(/^(\d+)([.)])(?= |$)/, '$1\\$2');

/** A run of backticks that the code does not hold, so that the code cannot end early. */
export function fenceFor(code: string, shortest: number): string {
  let length = shortest;
  for (const [run] of code.matchAll(/`+/g)) length = Math.max(length, run.length + 1);
  return '`'.repeat(length);
}

function destination(url: string | null): string | undefined {
  return url?.replace(/[ ()<>\\|`]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
}

/** Markers must touch their text, so the white space at its ends moves outside them. */
function wrap(text: string, before: string, after: string): string {
  const core = text.trim();
  if (core === '') return text;
  const start = text.length - text.trimStart().length;
  return text.slice(0, start) + before + core + after + text.slice(start + core.length);
}

function codeSpan(code: string, inLink: boolean): string {
  // Parsers look for the end of a table cell or of a link's label before they look for code.
  if (code.includes('|') || (inLink && code.includes(']'))) return escapeText(code);
  const fence = fenceFor(code, 1);
  const padding = code.includes('`') ? ' ' : '';
  return wrap(code, fence + padding, padding + fence);
}

/** Leaves the markers out wherever a parser would show them as text, as in `a**(b)**c`. */
function emphasis({ kind, text }: Span, before: Span | undefined, after: Span | undefined): string {
  const isClear = (inner = ' ', neighbour: Span | undefined, at: number): boolean => {
    const outer = neighbour?.text.at(at) ?? ' ';
    if (/\s/.test(inner) || /\s/.test(outer)) return true;
    return neighbour?.kind === 'text' && (LETTER.test(inner) || /[.,;:?!"'()]/.test(outer));
  };
  const fits = isClear(text[0], before, -1) && isClear(text.at(-1), after, 0) && !text.trim().includes('\n');
  return fits ? wrap(text, kind, kind) : text;
}

/** `inside` names what is already open, since neither links nor emphases nest safely. */
function render(nodes: PageNode[], baseUrl: string, inside: { link?: true; emphasis?: true }): string {
  const spans: Span[] = [];
  const add = (kind: string, text: string): void => {
    const last = spans.at(-1);
    if (last?.kind === kind) last.text += text;
    else if (text !== '') spans.push({ kind, text });
  };
  const visit = (node: PageNode): void => {
    if (!isElement(node)) return add('text', node.replace(/\s+/g, ' '));
    const { tag, attributes, children } = node;
    if (tag === 'br') return add('markdown', inside.link ? ' ' : '\n');
    if (tag === 'img') return add('markdown', image(node, baseUrl));
    if (CODE.has(tag)) return add('code', rawText(node).replace(/\s+/g, ' '));
    const target = tag === 'a' && !inside.link && attributes.href && destination(linkAddress(attributes.href, baseUrl));
    if (target) return add('markdown', wrap(render(children, baseUrl, { ...inside, link: true }), '[', `](${target})`));
    const marker = inside.emphasis ? undefined : EMPHASIS.get(tag);
    if (marker) return add(marker, render(children, baseUrl, { ...inside, emphasis: true }));
    const gap = isBlock(node) ? ' ' : '';
    add('text', gap);
    children.forEach(visit);
    add('text', gap);
  };
  nodes.forEach(visit);
  const written = spans.map((span, i) => {
    if (span.kind === 'text') return escapeText(span.text);
    // Inside an emphasis that is left out, code could touch other code, and their fences would merge.
    if (span.kind === 'code') return inside.emphasis ? escapeText(span.text) : codeSpan(span.text, !!inside.link);
    return span.kind === 'markdown' ? span.text : emphasis(span, spans[i - 1], spans[i + 1]);
  });
  return written.join('');
}

function image({ attributes }: PageElement, baseUrl: string): string {
  const source = destination(webAddress(attributes.src ?? '', baseUrl));
  return source === undefined ? '' : `![${escapeText(singleSpaced(attributes.alt ?? ''))}](${source})`;
}

/** The lines of Markdown for a run of inline nodes; an empty line stands for two breaks in a row. */
export function inlineLines(nodes: PageNode[], baseUrl: string): string[] {
  return render(nodes, baseUrl, {})
    .split('\n')
    .map((line) => escapeLineStart(singleSpaced(line)));
}
