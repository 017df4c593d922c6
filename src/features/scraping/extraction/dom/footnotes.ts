import type { Origin } from '../../../../platform/html/addresses.js';
import { singleSpaced } from '../../../../platform/html/characters.js';
import { findOwnLinks, type OwnLink } from '../../../../platform/html/own-links.js';
import {
  childElements,
  findWithin,
  isBlock,
  isHeading,
  type PageElement,
  textWithin,
  walk,
} from '../../../../platform/html/tree.js';

export interface Footnote {
  /** As the text shows it, less any brackets: `1`, `a`, `*`. */
  mark: string;
  /** The links that lead to it. */
  references: PageElement[];
  /** The element that they name, which is the note or lies at its start. */
  target: PageElement;
  note: PageElement;
  /** The links in the note that lead back to the text. */
  backlinks: PageElement[];
}

const MARK = /^[[(]?((?:[a-z]{1,4} )?\d{1,4}[a-z]?|[a-z]|[ivx]{1,5}|[*†‡§]{1,3})[\])]?$/i;
const NAMED_AS_NOTE = /note|(?:^|[^a-z])(?:fn|ftn|edn|ftnt)/i;
const NOTE_TAGS = /^(?:li|p|div|aside|dd|section|table|td|blockquote)$/;
const LEVELS = 5;

/** The notes under `root` that a mark in the text leads to, in the order of their first marks. */
export function findFootnotes(root: PageElement, origin: Origin): Footnote[] {
  const links = findOwnLinks(root, origin);
  const byNote = new Map<PageElement, Footnote>();
  const shared = new Set<PageElement>();
  const definitions = links.some(({ target }) => target.tag === 'dt') ? definitionsByTerm(root) : undefined;
  for (const ownLink of links) {
    const { link, target } = ownLink;
    const mark = markOf(ownLink);
    const note = mark && (definitions?.get(target) ?? noteAt(target));
    if (!mark || !note) continue;
    const footnote = byNote.get(note) ?? { mark, references: [], target, note, backlinks: [] };
    // A block with several targets is a run of notes that no element sets apart.
    if (footnote.target !== target) shared.add(note);
    footnote.references.push(link);
    byNote.set(note, footnote);
  }
  for (const note of shared) byNote.delete(note);
  if (byNote.size > 0) readNotes(root, byNote, links);
  return [...byNote.values()];
}

function markOf({ link, leadsForward }: OwnLink): string | undefined {
  const text = singleSpaced(textWithin(link, LEVELS));
  const { href, role, rel, class: classes } = link.attributes;
  const isRaised = link.parent?.tag === 'sup' || !!findWithin(link, 3, ({ tag }) => tag === 'sup');
  const isReference =
    isRaised || text.startsWith('[') || NAMED_AS_NOTE.test(`${href?.split('#')[1]} ${role} ${rel} ${classes}`);
  return leadsForward && isReference ? MARK.exec(text)?.[1] : undefined;
}

function noteAt(target: PageElement): PageElement | undefined {
  let block: PageElement | null = target;
  for (let level = 0; block && !isBlock(block) && level < LEVELS; level++) block = block.parent;
  return block && NOTE_TAGS.test(block.tag) && !findWithin(block, 2, isHeading) ? block : undefined;
}

function definitionsByTerm(root: PageElement): Map<PageElement, PageElement> {
  const definitions = new Map<PageElement, PageElement>();
  walk(root, (list) => {
    const items = list.tag === 'dl' ? childElements(list) : [];
    items.forEach((item, index) => {
      const term = items[index - 1];
      if (item.tag === 'dd' && term?.tag === 'dt') definitions.set(term, item);
    });
    return true;
  });
  return definitions;
}

/** Finds each note's backlinks, and forgets a "note" that holds another, or a mark of its own. */
function readNotes(root: PageElement, byNote: Map<PageElement, Footnote>, links: OwnLink[]): void {
  const byLink = new Map(links.map((each) => [each.link, each]));
  const visit = (element: PageElement, outer: Footnote | undefined): void => {
    const own = byNote.get(element);
    const link = byLink.get(element);
    if (outer && (own || (link?.target === outer.target && link.leadsForward))) byNote.delete(outer.note);
    else if (outer && link && !link.leadsForward && isBacklink(element, outer.mark)) outer.backlinks.push(element);
    for (const child of childElements(element)) visit(child, own ?? outer);
  };
  visit(root, undefined);
}

function isBacklink(link: PageElement, mark: string): boolean {
  const text = singleSpaced(textWithin(link, LEVELS));
  const { role, rev, class: classes } = link.attributes;
  return (
    /back|reverse|return/i.test(`${role} ${classes} ${text.length < 16 ? text : ''}`) ||
    rev === 'footnote' ||
    /^(?:[^\p{L}\d]*|[a-z]|[↩↑^].*)$/u.test(text) ||
    text.replace(/[[\]().]/g, '') === mark
  );
}
