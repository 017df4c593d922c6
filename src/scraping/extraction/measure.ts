import { type Role, roleOf } from './boilerplate.js';
import { isBlock, isElement, isHeading, type PageElement, tagSet } from './page-tree.js';

/** Sizes are in characters other than white space, and cover everything under the element. */
export interface Measure {
  role: Role;
  size: number;
  linkSize: number;
  /** The size of the text outside links, and outside any boilerplate inside the element. */
  plain: number;
  /** The size of the text that reads like paragraphs, outside any boilerplate inside the element. */
  prose: number;
  /** Prose, worth less for each fork between it and the element: highest at the body of an article. */
  density: number;
}

export type Measures = (element: PageElement) => Measure;

/** A parent outscores its best child only when the others add more than a third to it. */
const FORK_DECAY = 0.75;
const SHORTEST_PARAGRAPH = 25;
const FLOW = tagSet('p pre blockquote ul ol dl');

export const isBoilerplate = ({ role }: Measure): boolean => role !== null && role !== 'content';

/** A Chinese, Japanese or Korean character says about as much as two or three letters. */
function sizeOf(text: string): number {
  let size = 0;
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    if (code > 32 && code !== 160) size += code >= 0x3040 && code <= 0xd7af ? 2.5 : 1;
  }
  return size;
}

interface Line {
  size: number;
  linkSize: number;
}

/** An anchor that leads away; a heading's link to itself does not. */
const isLink = ({ tag, attributes: { href } }: PageElement): boolean =>
  tag === 'a' && href !== undefined && !/^#./.test(href);

/** `strangers` are elements known to belong to other pages, whatever their markup says. */
export function measurePage(root: PageElement, strangers: ReadonlySet<PageElement>): Measures {
  const measures = new Map<PageElement, Measure>();

  /** `line` collects the inline text of the nearest block. */
  function visit(element: PageElement, line: Line, inLink: boolean, inCode: boolean): Measure {
    const role = strangers.has(element) ? 'furniture' : inCode ? null : roleOf(element);
    const measure: Measure = { role, size: 0, linkSize: 0, plain: 0, prose: 0, density: 0 };
    const block = isBlock(element);
    if (block || isBoilerplate(measure)) line = { size: 0, linkSize: 0 };
    inLink ||= isLink(element);
    inCode ||= element.tag === 'pre' || element.tag === 'code';
    let best = 0;
    let nested = 0;
    for (const child of element.children) {
      if (!isElement(child)) {
        const size = sizeOf(child);
        measure.size += size;
        line.size += size;
        if (inLink) {
          measure.linkSize += size;
          line.linkSize += size;
        } else measure.plain += size;
        continue;
      }
      const inner = visit(child, line, inLink, inCode);
      measure.size += inner.size;
      measure.linkSize += inner.linkSize;
      if (isBoilerplate(inner)) continue;
      measure.plain += inner.plain;
      measure.prose += inner.prose;
      if (isFlow(child)) measure.density += inner.prose;
      else {
        nested += inner.density;
        best = Math.max(best, inner.density);
      }
    }
    if (block && !isHeading(element) && line.linkSize < line.size / 2) {
      const prose = Math.max(0, line.size - line.linkSize - SHORTEST_PARAGRAPH);
      measure.prose += prose;
      measure.density += prose;
    }
    measure.density = Math.max(best * 0.99, measure.density + nested * FORK_DECAY);
    measures.set(element, measure);
    return measure;
  }

  const top = visit(root, { size: 0, linkSize: 0 }, false, false);
  return (element) => measures.get(element) ?? top;
}

/** Whether the element is a piece of running text, as opposed to a box that holds such pieces. */
export function isFlow(element: PageElement): boolean {
  return FLOW.has(element.tag) || (isBlock(element) && !element.holdsBlocks);
}
