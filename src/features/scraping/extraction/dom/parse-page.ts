import { HIDDEN_ELEMENTS, setOf } from '../../../../platform/html/elements.js';
import { EMBED } from '../../../../platform/html/normalising/embeds.js';
import { normalise } from '../../../../platform/html/normalising/normalise.js';
import { isTrackingPixel } from '../../../../platform/html/tracking.js';
import {
  append,
  isBlock,
  isElement,
  isHeading,
  type Page,
  type PageElement,
  type PageNode,
  parseTree,
} from '../../../../platform/html/tree.js';

export const MAX_DEPTH = 1000;
export const MAX_ELEMENTS = 500_000;

const NEVER_SHOWN = new Set([
  ...HIDDEN_ELEMENTS,
  ...setOf('meta link base noscript object embed canvas datalist input button rt rp'),
]);

/** HTML has no CDATA sections, so a browser shows the markup after this. htmlparser2 would skip all of it. */
const CDATA_AROUND_MARKUP = /<!\[CDATA\[(?=\s*<[a-z])/g;

/** A page's normalised tree, without what a reader never sees. Throws `PageTooComplex` past the limits. */
export function parsePage(html: string): Page {
  const page = parseTree(html.replace(CDATA_AROUND_MARKUP, ''), { maxDepth: MAX_DEPTH, maxElements: MAX_ELEMENTS });
  normalise(page);
  keepShown(page.root);
  page.root.holdsBlocks = true;
  return page;
}

function isShown(element: PageElement, parent: PageElement): boolean {
  const { tag, attributes } = element;
  // A button in a heading is the question of a folded answer.
  if (tag === 'button') return isHeading(parent);
  if (tag === 'img') return !isTrackingPixel(attributes);
  // On a page, a frame that is not a player is mostly an advert.
  return !NEVER_SHOWN.has(tag) && attributes[EMBED] !== 'frame';
}

/** Also tidies the elements that it takes out, since they can still be reached through `Page.elements`. */
function keepShown(parent: PageElement): void {
  const isPlayer = parent.tag === 'video' || parent.tag === 'audio';
  const shown: PageNode[] = [];
  for (const child of parent.children) {
    if (isElement(child)) keepShown(child);
    // The rest of a player's content is for browsers that cannot play it.
    if (isPlayer && !(isElement(child) && (child.tag === 'source' || child.tag === 'track'))) continue;
    if (isElement(child) && !isShown(child, parent)) continue;
    append(shown, child);
    if (isElement(child)) parent.holdsBlocks ||= child.holdsBlocks || isBlock(child);
  }
  parent.children = shown;
}
