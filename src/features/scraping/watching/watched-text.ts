import { singleSpaced } from '../../../platform/html/characters.js';
import { createElement, type Page, type PageElement, prune, serialise } from '../../../platform/html/tree.js';
import { parsePage } from '../extraction/dom/parse-page.js';
import { isEmptyShell } from '../extraction/empty-shell.js';
import { isConsentWall, removeConsentNotices } from '../extraction/main-content/consent-notice.js';
import { findMainContent } from '../extraction/main-content/main-content.js';
import { roleOf } from '../extraction/main-content/measuring/boilerplate.js';
import { revealNoscriptContent } from '../extraction/main-content/noscript-content.js';
import { readStructuredData } from '../extraction/metadata/structured-data.js';
import { findTitle } from '../extraction/metadata/title.js';
import { renderText } from '../extraction/rendering/render-text.js';
import { removeAdverts } from './adverts.js';
import { findPrices } from './prices.js';
import { Unwatchable } from './unwatchable.js';

/** The page's headline, its prices and its main content, without adverts. */
export function mainText(page: Page, url: string): string {
  const hadConsentNotice = removeConsentNotices(page);
  revealNoscriptContent(page);
  removeAdverts(page.root);
  const data = readStructuredData(page);
  const { title, heading } = findTitle(page, data, url);
  // These are read first, since finding the content may cut them out of the tree.
  const keyLines = [heading ? singleSpaced(renderText(heading)) : '', ...findPrices(page.root, heading, data)];
  const content = findMainContent(page.root, heading, data.types);
  const text = renderText(content);
  if (hadConsentNotice && isConsentWall(content, text, title)) {
    throw new Unwatchable('The page asks for consent to cookies and shows nothing else.');
  }
  const whole = singleSpaced(text);
  const watched = [...keyLines.filter((line) => !whole.includes(line)), text].join('\n').trim();
  if (watched === '' || (keyLines.every((line) => line === '') && isEmptyShell(page, content, text))) {
    throw new Unwatchable('The page has no text without its scripts, and those are not run for a watched page.');
  }
  return watched;
}

/** The text of what a selector matches, a line or more for each. Adverts and hidden parts inside a match are left out. */
export function selectedText(matches: PageElement[]): string {
  for (const match of matches) {
    removeAdverts(match);
    prune(match, (element) => roleOf(element) === 'hidden');
  }
  return matches.map(textOf).join('\n').trim();
}

/** The text of an element of a page as it was written, which is not yet tidied. */
export function textOf(element: PageElement): string {
  const { root } = parsePage(serialise([withLabels(element)]));
  return renderText(root);
}

/** Extraction drops controls and `meta`, but "Sold out" on a button is just what someone may watch. */
function withLabels(element: PageElement): PageElement {
  const { tag, attributes, children } = element;
  if (tag === 'meta' || (tag === 'input' && attributes.type !== 'hidden')) {
    return createElement('span', [attributes.content ?? attributes.value ?? '']);
  }
  const shown = children.map((child) => (typeof child === 'string' ? child : withLabels(child)));
  return createElement(tag === 'button' ? 'div' : tag, shown, attributes);
}
