import type { Origin } from '../../../../platform/html/addresses.js';
import { EMBED } from '../../../../platform/html/normalising/embeds.js';
import { cellsOf, rowsOf } from '../../../../platform/html/tables.js';
import { childElements, createElement, type PageElement, replaceAll, walk } from '../../../../platform/html/tree.js';
import { findFootnotes, type Footnote } from './footnotes.js';

/**
 * Runs `cut`, which finds a page's content by weighing text and pruning the tree, and puts back what that content
 * cannot do without: its players, the columns of its tables, and its footnotes.
 */
export function cutPreserving(root: PageElement, origin: Origin, cut: () => PageElement): PageElement {
  const players = standInForPlayers(root);
  const footnotes = findFootnotes(root, origin);
  const childrenBefore = new Map<PageElement, PageElement['children']>();
  const remember = (element: PageElement): boolean => !!childrenBefore.set(element, [...element.children]);
  for (const { note } of footnotes) if (remember(note)) walk(note, remember);
  const cellsBefore = new Map<PageElement, PageElement[]>();
  walk(root, (element) => element.tag !== 'tr' || !!cellsBefore.set(element, cellsOf(element)));

  const content = createElement('div', [cut()]);
  walk(content, (element) => (element.tag === 'table' && restoreColumns(element, cellsBefore), true));
  // A note is often little but a link, which looks like navigation.
  for (const [element, children] of childrenBefore) element.children = children;
  appendMissingNotes(content, footnotes);
  if (players.size > 0) replaceAll(content, (element) => players.get(element));
  return content;
}

/** A player has no text to weigh, or only a link's. As an image, it stays wherever a picture would. */
function standInForPlayers(root: PageElement): Map<PageElement, PageElement[]> {
  const players = new Map<PageElement, PageElement[]>();
  replaceAll(root, (element) => {
    const { tag, attributes } = element;
    if (tag !== 'video' && tag !== 'audio' && attributes[EMBED] === undefined) return undefined;
    const standIn = createElement('img', [], { hidden: attributes.hidden });
    players.set(standIn, tag === 'a' || fileOf(element) ? [element] : []);
    return [standIn];
  });
  return players;
}

/** The file that a `video` or `audio` plays. A `blob:` address means nothing outside the browser that made it. */
export function fileOf(player: PageElement): string | undefined {
  return [player, ...childElements(player).filter(({ tag }) => tag === 'source')]
    .map(({ attributes }) => attributes.src)
    .find((src) => src && !src.startsWith('blob:'));
}

/**
 * Puts back the cells that were cut, so that those after them stay under their headings, unless a whole column went.
 * A cell under a heading is data, whatever its class suggests. Any other comes back empty.
 */
function restoreColumns(table: PageElement, cellsBefore: Map<PageElement, PageElement[]>): void {
  const rows = rowsOf(table).map((row) => ({ row, cells: cellsBefore.get(row) ?? [], kept: new Set(cellsOf(row)) }));
  const losses = rows.map(({ cells, kept }) => cells.flatMap((cell, column) => (kept.has(cell) ? [] : column)).join());
  if (new Set(losses).size < 2) return;
  const hasHeadings = rows[0]?.cells.some(({ tag }) => tag === 'th');
  const isData = ({ attributes: { hidden, style = '' } }: PageElement): boolean =>
    !!hasHeadings && hidden === undefined && !/none|hidden/.test(style);
  for (const { row, cells, kept } of rows) {
    if (cells.length <= kept.size) continue;
    for (const cell of cells) if (!kept.has(cell) && !isData(cell)) cell.children = [];
    row.children = cells;
  }
}

function appendMissingNotes(content: PageElement, footnotes: Footnote[]): void {
  if (footnotes.length === 0) return;
  const present = new Set<PageElement>();
  walk(content, (element) => !!present.add(element));
  const items: PageElement[] = [];
  for (const { mark, references, target, note } of footnotes) {
    if (present.has(note) || !references.some((link) => present.has(link))) continue;
    // A note may have a mark that leads to a later one.
    walk(note, (element) => !!present.add(element));
    const id = target.tag === 'dt' ? target.attributes.id : note.attributes.id;
    const isItem = note.tag === 'li';
    const children = note.tag === 'table' ? [note] : note.children;
    items.push(createElement(isItem ? 'li' : 'div', children, { id, value: isItem ? mark : undefined }));
  }
  if (items.length === 0) return;
  const isList = items.every(({ tag }) => tag === 'li');
  if (!isList) for (const item of items) item.tag = 'div';
  content.children.push(createElement(isList ? 'ol' : 'div', items));
}
