import { setOf } from '../../../../../platform/html/elements.js';
import { isBlock, isElement, isHeading, type PageElement } from '../../../../../platform/html/tree.js';
import { isTitledSection, type Role, roleOf } from './boilerplate.js';

/** Sizes are in characters other than white space, and cover everything under the element. */
export interface Measure {
  role: Role;
  size: number;
  linkSize: number;
  /** `size` less any boilerplate inside the element. */
  net: number;
  /** The part of `net` that is outside links. */
  plain: number;
  /** The part of `plain` that reads like paragraphs. */
  prose: number;
  /** `prose`, discounted at each level where the tree branches above it, so that it peaks at an article's body. */
  density: number;
  /** The size of the link that its text opens with: 0 if it opens with plain text, and undefined if it has none. */
  openingLink?: number;
}

export type Measures = (element: PageElement) => Measure;

/** A parent outscores its best child only when the others add nearly half to it. */
const BRANCH_DECAY = 0.7;
const WRAPPER_DECAY = 0.99;
const TEASER_DECAY = 0.25;
const SHORTEST_PARAGRAPH = 25;
const LONGEST_TEASER = 450;
const TEXT_BLOCKS = setOf('p pre blockquote ul ol dl');

export const isBoilerplate = ({ role }: Measure): boolean => role !== null && role !== 'content';

/** Whether the element is a paragraph, list or the like, as opposed to a container of those. */
export const isTextBlock = (element: PageElement): boolean =>
  TEXT_BLOCKS.has(element.tag) || (isBlock(element) && !element.holdsBlocks);

/** A linked title with a few lines about the page that it leads to. */
const isTeaser = (element: PageElement, { openingLink = 0, prose }: Measure): boolean =>
  (element.holdsBlocks || element.tag === 'li') && openingLink >= 15 && prose < LONGEST_TEASER;

/** A link to another page; a heading's link to itself does not. */
const isLink = ({ tag, attributes: { href } }: PageElement): boolean =>
  tag === 'a' && href !== undefined && !/^#./.test(href);

/** A Chinese, Japanese or Korean character says about as much as two or three letters. */
export function sizeOf(text: string): number {
  let size = 0;
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    if (code > 32 && code !== 160) size += code >= 0x3040 && code <= 0xd7af ? 2.5 : 1;
  }
  return size;
}

/** The inline text of the nearest block so far. */
interface Line {
  plain: number;
  linked: number;
}

/** `otherArticles` are elements known to belong to other pages, whatever their markup says. */
export function measurePage(root: PageElement, otherArticles: ReadonlySet<PageElement>): Measures {
  const measures = new Map<PageElement, Measure>();

  function visit(element: PageElement, line: Line, inLink: boolean, inCode: boolean): Measure {
    const block = isBlock(element);
    let role = otherArticles.has(element) ? 'peripheral' : inCode ? null : roleOf(element);
    // An inline element of class `date` or `author` in the middle of a sentence is part of that sentence.
    if (!block && !element.holdsBlocks && line.plain > 0 && role !== 'hidden' && isInSentence(element)) role = null;
    const measure: Measure = { role, size: 0, linkSize: 0, net: 0, plain: 0, prose: 0, density: 0 };
    if (block || isBoilerplate(measure)) line = { plain: 0, linked: 0 };
    inLink ||= isLink(element);
    inCode ||= element.tag === 'pre' || element.tag === 'code';
    let best = 0;
    let nested = 0;
    for (const child of element.children) {
      if (!isElement(child)) {
        addText(sizeOf(child), inLink, measure, line);
        continue;
      }
      const inner = visit(child, line, inLink, inCode);
      measure.size += inner.size;
      measure.linkSize += inner.linkSize;
      if (isBoilerplate(inner)) continue;
      measure.openingLink ??= inner.openingLink;
      measure.net += inner.net;
      measure.plain += inner.plain;
      measure.prose += inner.prose;
      const density = inner.density * (isTeaser(child, inner) ? TEASER_DECAY : 1);
      if (isTextBlock(child) || isTitledSection(child)) measure.density += density;
      else {
        nested += density;
        best = Math.max(best, density);
      }
    }
    if (block && !isHeading(element) && line.linked < line.plain * 2) {
      const prose = Math.max(0, line.plain - SHORTEST_PARAGRAPH);
      measure.prose += prose;
      measure.density += prose;
    }
    measure.density = Math.max(best * WRAPPER_DECAY, measure.density + nested * BRANCH_DECAY);
    measures.set(element, measure);
    return measure;
  }

  const top = visit(root, { plain: 0, linked: 0 }, false, false);
  return (element) => measures.get(element) ?? top;
}

function addText(size: number, inLink: boolean, measure: Measure, line: Line): void {
  if (size === 0) return;
  measure.size += size;
  measure.net += size;
  measure.openingLink ??= inLink ? size : 0;
  measure[inLink ? 'linkSize' : 'plain'] += size;
  line[inLink ? 'linked' : 'plain'] += size;
}

const isInSentence = ({ children, parent }: PageElement): boolean =>
  children.length === 1 && parent?.holdsBlocks === false;

/** The sum of one measure over the elements that are not boilerplate. */
export const sumOf = (key: 'size' | 'plain' | 'prose', elements: PageElement[], measure: Measures): number =>
  elements.map(measure).reduce((sum, own) => sum + (isBoilerplate(own) ? 0 : own[key]), 0);
