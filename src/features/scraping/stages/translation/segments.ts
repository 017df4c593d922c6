import { singleSpaced } from '../../../../platform/html/characters.js';
import { setOf } from '../../../../platform/html/elements.js';
import { formulaOf } from '../../../../platform/html/text/tex.js';
import {
  append,
  findAll,
  isBlank,
  isBlock,
  isElement,
  type PageElement,
  type PageNode,
  setChildren,
} from '../../../../platform/html/tree.js';
import { NOTE, NOTE_MARK } from '../../extraction/rendering/notes.js';
import { CODE_OR_ADDRESS } from '../markdown-marks.js';
import { markerText, splitAtMarkers } from './markers.js';

/** A line of a page that is translated as one, such as a paragraph, a cell or an image's description. */
export interface Segment {
  /** With markers for its links, emphases and code. */
  text: string;
  replaceWith(translation: string): void;
}

const NEVER_TRANSLATED = setOf(`pre code kbd samp tt var math img video audio sup sub br ${NOTE_MARK}`);
/** The inline elements that text or Markdown shows. The others would only add markers. */
const ENCLOSING = setOf('a b strong i em del s q');
/** Where Chinese, Japanese or Thai goes on after an address, with no space. After a slash, such letters are its path. */
const UNSPACED_PROSE = String.raw`[\u3000-\u303f\uff00-\uff65]|(?<=[A-Za-z\d])[\u0e00-\u0e7f\u3040-\u9fff]`;
/** `\b` alone also matches after an accented letter. */
const WORD_START = String.raw`\b(?<![À-ɏ])`;
const LITERAL = new RegExp(
  `(${[
    // Addresses, and identifiers such as max_depth and node:path, that the page did not mark as code.
    String.raw`\bhttps?://(?:(?!${UNSPACED_PROSE})\S)+(?<![.,;:!?)"”])`,
    String.raw`(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+`,
    String.raw`${WORD_START}[A-Za-z\d]+_\w+`,
    String.raw`${WORD_START}[a-z]{2,20}:[a-z][\w/]+`,
    CODE_OR_ADDRESS.source,
    // TeX that a script of the page was to render.
    String.raw`\\\(.{1,1000}?\\\)|\\\[.{1,1000}?\\\]|\$\$.{1,1000}?\$\$`,
    // The page's own text must not pass for a marker.
    String.raw`<[\s/\d]{1,10}>`,
  ].join('|')})`,
  's',
);

const isKept = ({ tag }: PageElement): boolean => NEVER_TRANSLATED.has(tag);
const endsLine = (node: PageNode): node is PageElement =>
  isElement(node) && (isBlock(node) || node.holdsBlocks || node.tag === 'br' || node.tag === NOTE);

/** The segments of a tree that have words. Once all are replaced, the tree is translated. */
export function segmentsOf(root: PageElement): Segment[] {
  const segments: Segment[] = [];
  addLines(root, segments);
  for (const image of findAll(root, (element) => element.tag === 'img' && !formulaOf(element))) {
    const text = singleSpaced(image.attributes.alt ?? '');
    if (/\p{L}/u.test(text)) segments.push({ text, replaceWith: (alt) => (image.attributes.alt = alt) });
  }
  return segments;
}

function addLines(parent: PageElement, segments: Segment[]): void {
  // The blocks among the children, and the lines between them.
  const groups: PageNode[][] = [];
  parent.children.forEach((child, at) => {
    if (at === 0 || endsLine(child) || endsLine(parent.children[at - 1] ?? '')) groups.push([]);
    groups.at(-1)?.push(child);
  });
  let unreplaced = 0;
  groups.forEach((group, at) => {
    const [first, second] = group.filter((node) => !isBlank(node));
    if (first === undefined) return;
    // A line that is all one link or emphasis needs no markers for it.
    if (isElement(first) && second === undefined) return isKept(first) ? undefined : addLines(first, segments);
    const marked: PageNode[] = [];
    const text = singleSpaced(withMarkers(group, marked));
    if (!/\p{L}/u.test(text)) return;
    unreplaced++;
    segments.push({
      text,
      replaceWith(translation) {
        groups[at] = nodesOf(translation, marked);
        if (--unreplaced === 0) setChildren(parent, groups.flat());
      },
    });
  });
}

/** Nodes as text. Each that gets a marker is added to `marked`, where its place is the marker's id less one. */
function withMarkers(nodes: PageNode[], marked: PageNode[]): string {
  const keep = (node: PageNode): string => markerText({ id: marked.push(node), kind: 'whole' });
  let text = '';
  for (const node of nodes) {
    if (!isElement(node)) text += node.split(LITERAL).reduce((all, part, at) => all + (at % 2 ? keep(part) : part));
    else if (isKept(node)) text += keep(node);
    else if (!ENCLOSING.has(node.tag)) text += withMarkers(node.children, marked);
    else {
      const id = marked.push(node);
      const content = withMarkers(node.children, marked);
      text += markerText({ id, kind: 'open' }) + content + markerText({ id, kind: 'close' });
    }
  }
  return text;
}

function nodesOf(translation: string, marked: PageNode[]): PageNode[] {
  const top: PageNode[] = [];
  const open: PageNode[][] = [];
  for (const part of splitAtMarkers(translation)) {
    const node = typeof part === 'string' ? part : (marked[part.id - 1] ?? '');
    if (typeof part !== 'string' && part.kind === 'open') open.push([]);
    else {
      if (typeof part !== 'string' && part.kind === 'close' && isElement(node)) setChildren(node, open.pop() ?? []);
      append(open.at(-1) ?? top, node);
    }
  }
  return top;
}
