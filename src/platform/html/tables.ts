import { childElements, type PageElement } from './tree.js';

const SECTIONS = /^t(?:head|body|foot)$/;

/** A table's own rows in the order in which they are shown, which puts its foot last. */
export function rowsOf(table: PageElement): PageElement[] {
  const parts = childElements(table);
  return [...parts.filter(({ tag }) => tag !== 'tfoot'), ...parts.filter(({ tag }) => tag === 'tfoot')]
    .flatMap((part) => (SECTIONS.test(part.tag) ? childElements(part) : [part]))
    .filter(({ tag }) => tag === 'tr');
}

export const cellsOf = (row: PageElement): PageElement[] =>
  childElements(row).filter(({ tag }) => tag === 'td' || tag === 'th');
