import type { Origin } from '../../../../platform/html/addresses.js';
import {
  createElement,
  isBlank,
  isElement,
  type PageElement,
  type PageNode,
  textWithin,
} from '../../../../platform/html/tree.js';
import { findFootnotes } from '../dom/footnotes.js';

/** Stands for a footnote's mark, and has its label as its text. */
export const NOTE_MARK = 'note-mark';
/** Stands for a note, and has its label in `label`. */
export const NOTE = 'note-body';

/**
 * A copy of the tree in which footnotes have one form, for formats that have no anchors. Backlinks go, and so do the
 * publisher's own brackets and numbers, since each format writes its own.
 */
export function withPlainNotes(root: PageElement, origin: Origin): PageElement {
  const footnotes = findFootnotes(root, origin);
  if (footnotes.length === 0) return root;
  const [marks, notes] = [new Map<PageElement, string>(), new Map<PageElement, { label: string; mark: string }>()];
  const dropped = new Set<PageElement>();
  const labels = new Set<string>();
  for (const [index, { mark, references, target, note, backlinks }] of footnotes.entries()) {
    // Each chapter of a page may count from 1.
    const wanted = mark.replaceAll(' ', '-');
    const label = labels.has(wanted) ? `${wanted}-${index + 1}` : wanted;
    labels.add(label);
    notes.set(note, { label, mark });
    for (const link of references) marks.set(link, label);
    for (const link of backlinks) dropped.add(link);
    if (target.tag === 'dt') dropped.add(target);
  }

  const copy = (node: PageNode): PageNode[] => {
    if (!isElement(node)) return [node];
    if (dropped.has(node)) return [];
    const label = marks.get(node);
    if (label) return [createElement(NOTE_MARK, [label])];
    const children = withoutBrackets(node.children.flatMap(copy));
    // Each output format has its own way of showing a footnote's mark, so the publisher's `sup` is dropped.
    if (node.tag === 'sup' && children.some(isMark)) return children;
    const note = notes.get(node);
    const isListOfNotes = children.some(isNote) && children.every((child) => isNote(child) || isBlank(child));
    const element = createElement(note || isListOfNotes ? 'div' : node.tag, children, node.attributes);
    element.holdsBlocks = node.holdsBlocks;
    if (!note) return [element];
    dropLeadingMark(element, note.mark);
    return [createElement(NOTE, [element], { label: note.label })];
  };
  return createElement('div', copy(root));
}

const isMark = (node: PageNode | undefined): boolean => typeof node === 'object' && node.tag === NOTE_MARK;

const isNote = (node: PageNode): boolean => isElement(node) && node.tag === NOTE;

function withoutBrackets(nodes: PageNode[]): PageNode[] {
  nodes.forEach((node, index) => {
    const [before, after] = [nodes[index - 1], nodes[index + 1]];
    if (!isMark(node) || typeof before !== 'string' || typeof after !== 'string') return;
    if (before.endsWith('[') && after.startsWith(']'))
      [nodes[index - 1], nodes[index + 1]] = [before.slice(0, -1), after.slice(1)];
  });
  return nodes;
}

/** Drops what is left of a note's own number, such as `[1]` or `1.`. Gives true once it has reached the note's text. */
function dropLeadingMark({ children }: PageElement, mark: string): boolean {
  for (const [index, child] of children.entries()) {
    if (isBlank(child)) continue;
    const isLabel = isElement(child)
      ? !child.holdsBlocks && child.tag !== 'img' && textWithin(child, 3).length < 12
      : true;
    const text = isLabel ? textWithin(child, 3) : '';
    const bare = text.replace(/[\s[\]().:^]/g, '');
    if (isLabel && text !== '' && (bare === '' || bare === mark)) children[index] = '';
    else if (isElement(child)) {
      if (dropLeadingMark(child, mark)) return true;
    } else {
      const label = [`[${mark}]`, `${mark}. `, `${mark}) `, '. ', ': ', ']'].find((each) =>
        child.trimStart().startsWith(each),
      );
      if (label) children[index] = child.trimStart().slice(label.length);
      return true;
    }
  }
  return false;
}
