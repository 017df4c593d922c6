import { compileSelector } from '../../../platform/html/selectors.js';
import {
  childElements,
  createElement,
  findAll,
  type Page,
  type PageElement,
  parseTree,
  setChildren,
} from '../../../platform/html/tree.js';
import { MAX_DEPTH, MAX_ELEMENTS } from '../extraction/dom/parse-page.js';
import { Unwatchable } from './unwatchable.js';

export interface Selection {
  page: Page;
  /** In document order, without those that lie inside another. */
  matches: PageElement[];
}

/** Matches the page as it was written, before any tidying, since that is what a selector was made for. */
export function select(html: string, selector: string): Selection {
  const page = parseTree(html, { maxDepth: MAX_DEPTH, maxElements: MAX_ELEMENTS });
  // A browser supplies a missing `tbody`, so the selectors that its tools give have one.
  for (const table of page.elements.filter(({ tag }) => tag === 'table')) {
    const children = childElements(table);
    const rows = children.filter(({ tag }) => tag === 'tr');
    if (rows.length > 0)
      setChildren(table, [...children.filter(({ tag }) => tag !== 'tr'), createElement('tbody', rows)]);
  }
  const matches = findAll(page.root, compileSelector(selector));
  if (matches.length === 0) throw new Unwatchable('The selector matches nothing on the page.');
  return { page, matches };
}
