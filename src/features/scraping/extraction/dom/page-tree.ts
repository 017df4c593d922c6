import { Parser } from 'htmlparser2';
import { withoutControls } from '../../../../platform/html/characters.js';
import { BLOCK_ELEMENTS, HIDDEN_ELEMENTS, setOf, TABLE_PARTS } from '../../../../platform/html/elements.js';

export const MAX_DEPTH = 1000;
export const MAX_ELEMENTS = 500_000;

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
  /** Whether a block lay anywhere under it when it was parsed. */
  holdsBlocks: boolean;
}

export interface Page {
  root: PageElement;
  /** Every element in document order, with those that are never shown and so are not under `root`. */
  elements: PageElement[];
}

const NEVER_SHOWN = new Set([
  ...HIDDEN_ELEMENTS,
  ...setOf('meta link base noscript object embed canvas audio video datalist input button rt rp'),
]);
const BLOCKS = new Set([...BLOCK_ELEMENTS, ...TABLE_PARTS, ...setOf('html body dialog hgroup legend menu')]);

const HEADINGS = setOf('h1 h2 h3 h4 h5 h6');

export const isBlock = (element: PageElement): boolean => BLOCKS.has(element.tag);
export const isHeading = (element: PageElement): boolean => HEADINGS.has(element.tag);
export const isElement = (node: PageNode): node is PageElement => typeof node !== 'string';

export function parsePage(html: string): Page {
  const root: PageElement = { tag: 'html', attributes: {}, parent: null, children: [], holdsBlocks: true };
  const elements: PageElement[] = [];
  let open = root;
  let depth = 0;
  new Parser({
    onopentag(tag, attributes) {
      if (++depth > MAX_DEPTH) throw new PageTooComplex(`The page nests elements more than ${MAX_DEPTH} deep.`);
      const element: PageElement = { tag, attributes, parent: open, children: [], holdsBlocks: false };
      if (elements.push(element) > MAX_ELEMENTS) {
        throw new PageTooComplex(`The page has more than ${MAX_ELEMENTS} elements.`);
      }
      // A button in a heading is the question of a folded answer.
      if (!NEVER_SHOWN.has(tag) || (tag === 'button' && isHeading(open))) open.children.push(element);
      open = element;
    },
    onclosetag() {
      depth--;
      const parent = open.parent ?? root;
      if (parent.children.at(-1) === open) parent.holdsBlocks ||= open.holdsBlocks || isBlock(open);
      open = parent;
    },
    ontext(source) {
      const text = withoutControls(source);
      const { children } = open;
      const last = children.at(-1);
      if (typeof last === 'string') children[children.length - 1] = last + text;
      else children.push(text);
    },
  }).end(html);
  return { root, elements };
}

/** The text under a node as it was written, white space and all. */
export function rawText(node: PageNode): string {
  if (!isElement(node)) return node;
  if (node.tag === 'br') return '\n';
  let text = '';
  for (const child of node.children) text += rawText(child);
  return text;
}

export const childElements = ({ children }: PageElement): PageElement[] => children.filter(isElement);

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

/** Takes out every element under `parent` that `unwanted` names, without looking inside it. */
export function prune(parent: PageElement, unwanted: (element: PageElement) => boolean): void {
  parent.children = parent.children.filter((child) => !isElement(child) || !unwanted(child));
  for (const child of parent.children) if (isElement(child)) prune(child, unwanted);
}
