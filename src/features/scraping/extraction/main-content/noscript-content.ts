import { type Page, rawText } from '../../../../platform/html/tree.js';
import { sizeOf } from './measuring/measure.js';

/** In characters. A request to turn JavaScript on is shorter than this. */
const SHORTEST_CONTENT = 500;

/** Some sites, forums above all, send an empty application and put the page itself in a `<noscript>`. This shows it. */
export function revealNoscriptContent({ root, elements }: Page): void {
  let shownSize: number | undefined;
  for (const element of elements) {
    if (element.tag !== 'noscript' || !element.holdsBlocks) continue;
    const size = sizeOf(rawText(element));
    if (size < SHORTEST_CONTENT || size < 2 * (shownSize ??= sizeOf(rawText(root)))) continue;
    element.tag = 'div';
    element.parent = root;
    root.children.push(element);
  }
}
