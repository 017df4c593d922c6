import { cellsOf, rowsOf } from '../../../../platform/html/tables.js';
import {
  childElements,
  findWithin,
  isBlank,
  isElement,
  type PageElement,
  textWithin,
} from '../../../../platform/html/tree.js';

/** Rows of equal length. A cell that spans several places stands in the first, and the others are empty. */
export type Grid = (PageElement | undefined)[][];

/** A table is padded to a full grid, so a small page could otherwise give a huge result. */
const MAX_PLACES_PER_CELL = 20;
const MIN_PLACES = 200;
const LONGEST_CELL_OF_ONE_ROW = 200;
const LEVELS = 8;

const spanOf = (written = ''): number => Math.max(1, Number.parseInt(written) || 1);

/** The grid of a table of data. A table that lays out a page, or is too broken to be a grid, has none. */
export function gridOf(table: PageElement): Grid | undefined {
  const rows = rowsOf(table);
  const cells = rows.flatMap(cellsOf);
  if (!holdsOnlyCells(table) || isLayout(table, rows, cells)) return undefined;
  const maxWidth = Math.max(MIN_PLACES, cells.length * MAX_PLACES_PER_CELL) / rows.length;
  const grid: Grid = [];
  /** For each column, the first row that no cell from above reaches into. */
  let freeFrom: number[] = [];
  for (const [index, row] of rows.entries()) {
    if (row.parent !== rows[index - 1]?.parent) freeFrom = [];
    const places: Grid[number] = [];
    for (const cell of cellsOf(row)) {
      while ((freeFrom[places.length] ?? 0) > index) places.push(undefined);
      const { colspan, rowspan } = cell.attributes;
      // A cell that is alone in its row may span "all" columns by any large number.
      const columns = places.length === 0 && rowspan === undefined && cellsOf(row).length === 1 ? 1 : spanOf(colspan);
      if (places.length + columns > maxWidth) return undefined;
      for (let column = 0; column < columns; column++) {
        freeFrom[places.length] = rowspan === '0' ? Infinity : index + spanOf(rowspan);
        places.push(column === 0 ? cell : undefined);
      }
    }
    if (places.length > 0) grid.push(places);
  }
  const width = grid.reduce((widest, places) => Math.max(widest, places.length), 0);
  return width < 2 ? undefined : grid.map((places) => Array.from({ length: width }, (_, column) => places[column]));
}

/** Anything that lay between the cells would have no place in the grid. */
function holdsOnlyCells(part: PageElement): boolean {
  const allowed =
    part.tag === 'tr' ? /^t[dh]$/ : part.tag === 'table' ? /^(?:tr|thead|tbody|tfoot|caption|col|colgroup)$/ : /^tr$/;
  return (
    part.children.every((child) => isBlank(child) || (isElement(child) && allowed.test(child.tag))) &&
    childElements(part).every((child) => !/^t(?:r|head|body|foot)$/.test(child.tag) || holdsOnlyCells(child))
  );
}

function isLayout(table: PageElement, rows: PageElement[], cells: PageElement[]): boolean {
  if (/^(?:presentation|none)$/.test(table.attributes.role ?? '')) return true;
  // Only a table of data has headings for its columns.
  const headings = cellsOf(rows[0] ?? table);
  if (rows.length > 1 && headings.filter(({ tag }) => tag === 'th').length > Math.min(1, headings.length - 1))
    return false;
  if (cells.some((cell) => findWithin(cell, LEVELS, ({ tag }) => /^(?:table|h\d|pre|blockquote)$/.test(tag))))
    return true;
  return rows.length === 1 && cells.some((cell) => textWithin(cell, LEVELS).trim().length > LONGEST_CELL_OF_ONE_ROW);
}

export const captionsOf = (table: PageElement): PageElement[] =>
  childElements(table).filter(({ tag }) => tag === 'caption');
