import { Parser, type ParserOptions } from 'htmlparser2';
import { escapeAttribute, escapeText, withoutControls } from './characters.js';
import { BLOCK_ELEMENTS, setOf, TABLE_PARTS, VOID_ELEMENTS } from './elements.js';

export class PageTooComplex extends Error {
  override name = 'PageTooComplex';
}

export type Attributes = Partial<Record<string, string>>;
export type PageNode = PageElement | string;

export interface PageElement {
  tag: string;
  attributes: Attributes;
  parent: PageElement | null;
  children: PageNode[];
  /** Whether a block lies anywhere under it. It is set only for scraped pages, once they are normalised. */
  holdsBlocks: boolean;
}

/** A parsed web page, or the body of an entry. */
export interface Page {
  root: PageElement;
  /** Every parsed element in document order, with those that have since been taken out of the tree. */
  elements: PageElement[];
}

export interface TreeLimits {
  maxDepth: number;
  maxElements: number;
}

const BLOCKS = new Set([...BLOCK_ELEMENTS, ...TABLE_PARTS, ...setOf('html body dialog hgroup legend menu')]);
const HEADINGS = setOf('h1 h2 h3 h4 h5 h6');

export const isBlock = (element: PageElement): boolean => BLOCKS.has(element.tag);
export const isHeading = (element: PageElement): boolean => HEADINGS.has(element.tag);
export const isElement = (node: PageNode): node is PageElement => typeof node !== 'string';
export const isBlank = (node: PageNode): boolean => typeof node === 'string' && !/\S/.test(node);
export const childElements = ({ children }: PageElement): PageElement[] => children.filter(isElement);

/** Throws `PageTooComplex` as soon as a limit is passed. */
export function parseTree(html: string, { maxDepth, maxElements }: TreeLimits, options?: ParserOptions): Page {
  const root = createElement('html');
  const elements: PageElement[] = [];
  let open = root;
  let depth = 0;
  new Parser(
    {
      onopentag(tag, attributes) {
        if (++depth > maxDepth) throw new PageTooComplex(`The page nests elements more than ${maxDepth} deep.`);
        const element: PageElement = { tag, attributes, parent: open, children: [], holdsBlocks: false };
        if (elements.push(element) > maxElements) {
          throw new PageTooComplex(`The page has more than ${maxElements} elements.`);
        }
        open.children.push(element);
        open = element;
      },
      onclosetag() {
        depth--;
        open = open.parent ?? root;
      },
      ontext: (text) => append(open.children, withoutControls(text)),
    },
    options,
  ).end(html);
  return { root, elements };
}

/** Adds a node to a list, in which texts that touch are kept as one. */
export function append(nodes: PageNode[], node: PageNode): void {
  const last = nodes.at(-1);
  if (typeof last === 'string' && typeof node === 'string') nodes[nodes.length - 1] = last + node;
  else nodes.push(node);
}

export function createElement(tag: string, children: PageNode[] = [], attributes: Attributes = {}): PageElement {
  const element: PageElement = { tag, attributes, parent: null, children: [], holdsBlocks: false };
  setChildren(element, children);
  return element;
}

export function setChildren(parent: PageElement, children: PageNode[]): void {
  parent.children = children;
  for (const child of children) if (isElement(child)) child.parent = parent;
}

/** The text under a node as it was written, white space and all. */
export function rawText(node: PageNode): string {
  return textWithin(node, Infinity);
}

/** As `rawText`, down to `levels` below the node. With that limit, it can be asked of every element of a tree in linear time. */
export function textWithin(node: PageNode, levels: number): string {
  if (!isElement(node)) return node;
  if (node.tag === 'br') return '\n';
  if (levels === 0) return node.children.length > 0 ? '…' : '';
  let text = '';
  for (const child of node.children) text += textWithin(child, levels - 1);
  return text;
}

/** The element and those around it, from the inside out. */
export function lineage(element: PageElement | null | undefined): PageElement[] {
  const line = [];
  for (; element; element = element.parent) line.push(element);
  return line;
}

/** Visits the elements under `parent` in document order, and goes into those for which `visit` is true. */
export function walk(parent: PageElement, visit: (element: PageElement) => boolean): void {
  for (const child of parent.children) if (isElement(child) && visit(child)) walk(child, visit);
}

/** The outermost elements under `parent` that match. */
export function findAll(parent: PageElement, matches: (element: PageElement) => boolean): PageElement[] {
  const found: PageElement[] = [];
  walk(parent, (element) => !(matches(element) && found.push(element)));
  return found;
}

/** The first match among a node and what lies up to `levels` below it. The limit is for time, as in `textWithin`. */
export function findWithin(
  node: PageNode | undefined,
  levels: number,
  matches: (element: PageElement) => boolean,
): PageElement | undefined {
  if (node === undefined || !isElement(node)) return undefined;
  if (matches(node)) return node;
  for (const child of levels > 0 ? node.children : []) {
    const found = findWithin(child, levels - 1, matches);
    if (found) return found;
  }
  return undefined;
}

/** Takes out every element under `parent` that `unwanted` names, without looking inside it. */
export function prune(parent: PageElement, unwanted: (element: PageElement) => boolean): void {
  parent.children = parent.children.filter((child) => !isElement(child) || !unwanted(child));
  for (const child of parent.children) if (isElement(child)) prune(child, unwanted);
}

/** Puts in each element's place what `replacementOf` gives for it, and goes into those for which it gives nothing. */
export function replaceAll(parent: PageElement, replacementOf: (element: PageElement) => PageNode[] | undefined): void {
  let changed: PageNode[] | undefined;
  parent.children.forEach((child, index) => {
    const replacement = isElement(child) ? replacementOf(child) : undefined;
    if (replacement) changed ??= parent.children.slice(0, index);
    else if (isElement(child)) replaceAll(child, replacementOf);
    if (changed) for (const node of replacement ?? [child]) append(changed, node);
  });
  if (changed) setChildren(parent, changed);
}

/** Nodes as markup. It is not safe to show until it has been sanitised. */
export function serialise(nodes: PageNode[]): string {
  let html = '';
  const visit = (node: PageNode): void => {
    if (!isElement(node)) {
      html += escapeText(node);
      return;
    }
    html += `<${node.tag}`;
    for (const [name, value] of Object.entries(node.attributes)) {
      if (value !== undefined && /^[\w-]+$/.test(name)) html += ` ${name}="${escapeAttribute(value)}"`;
    }
    html += '>';
    node.children.forEach(visit);
    if (!VOID_ELEMENTS.has(node.tag)) html += `</${node.tag}>`;
  };
  nodes.forEach(visit);
  return html;
}
