import { setOf } from '../elements.js';
import type { Rule } from '../rule.js';
import { childElements, isBlank, isElement, type PageElement, walk } from '../tree.js';

const HEADING_ROLES = setOf('columnheader rowheader');
const CELL_ROLES = new Set([...HEADING_ROLES, 'cell']);

/** A table that is laid out by styles, and declared only by ARIA roles, gets a table's tags. */
export const ariaTables: Rule = {
  isSign: (tag, { role }) => role === 'table' && tag !== 'table',
  rewrite: (root) =>
    walk(root, (element) => {
      const isTable = element.attributes.role === 'table' && element.tag !== 'table';
      if (isTable && holdsOnly(element, (part) => isRow(part) || holdsOnly(part, isRow))) retag(element);
      return true;
    }),
};

function holdsOnly({ children }: PageElement, matches: (child: PageElement) => boolean): boolean {
  return children.every((child) => (isElement(child) ? matches(child) : isBlank(child)));
}

function isRow(element: PageElement): boolean {
  return (
    element.attributes.role === 'row' && holdsOnly(element, ({ attributes }) => CELL_ROLES.has(attributes.role ?? ''))
  );
}

function retag(table: PageElement): void {
  table.tag = 'table';
  for (const part of childElements(table)) {
    const rows = isRow(part) ? [part] : childElements(part);
    part.tag = 'tbody';
    for (const row of rows) {
      row.tag = 'tr';
      for (const cell of childElements(row)) {
        const { attributes } = cell;
        cell.tag = HEADING_ROLES.has(attributes.role ?? '') ? 'th' : 'td';
        attributes.colspan = attributes['aria-colspan'];
        attributes.rowspan = attributes['aria-rowspan'];
      }
    }
  }
}
