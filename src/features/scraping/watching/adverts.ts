import { findAll, type PageElement, type PageNode, prune, textWithin } from '../../../platform/html/tree.js';

/** A word of a class or an id, as in `ad`, `ad-slot` and `top_ads`. An `ad-price` is that of a classified, which a user may watch. */
const NAMED =
  /(?<!(?:has|no|with|without)[-_])(?<![a-z\d])(?:ads?|adverts?|advertis(?:ing|ements?)|ads(?:bygoogle|ense|lot)|ad(?:box|unit|banner|container|wrapper)|sponsor(?:s|ed)?|dfp|gpt-ad|outbrain|taboola)(?![a-z]|[-_]+price)/i;
const LABEL =
  /^\s*(?:Ad|Advert|Advertisement|ADVERTISEMENT|Sponsored(?: content| by)?|SPONSORED|Promoted|Anzeige|Werbung|Publicité|Publicidade?|Pubblicità)(?:\s*[:–—|·]|\s+-|\s*$)/;
/** In characters. An element with more is a section about advertising, or a part of the page that has room for adverts. */
const LONGEST_ADVERT = 300;

function isAdvert(element: PageElement): boolean {
  const { class: classes = '', id = '', rel = '', 'aria-label': label = '' } = element.attributes;
  const isNamed =
    NAMED.test(`${classes} ${id} ${rel} ${label}`) ||
    Object.keys(element.attributes).some((name) => /^data-ad(?:$|-|unit|slot)/.test(name));
  return isNamed ? lengthOutsideLinks(element) <= LONGEST_ADVERT : isLabelled(element);
}

function lengthOutsideLinks(node: PageNode): number {
  if (typeof node === 'string') return node.trim().length;
  if (/^(?:a|script|style|noscript|iframe|template)$/.test(node.tag)) return 0;
  return node.children.reduce((sum, child) => sum + lengthOutsideLinks(child), 0);
}

/** A short element whose first words call it an advert. */
function isLabelled(element: PageElement): boolean {
  const first = element.children.find((child) => typeof child !== 'string' || child.trim());
  // With many children it is a part of the page that happens to begin with an advert.
  if (first === undefined || element.children.length > 7) return false;
  const opening = textWithin(first, 1);
  const isOnlyLabel = opening.trim().length < 20;
  return (
    LABEL.test(opening) && (typeof first === 'string' || isOnlyLabel) && textWithin(element, 4).length <= LONGEST_ADVERT
  );
}

/** Takes the adverts out from under `root`. An element that holds the page's headline is none, whatever its name. */
export function removeAdverts(root: PageElement): void {
  const holdsContent = (element: PageElement): boolean =>
    /^(?:html|body|main)$/.test(element.tag) ||
    findAll(element, ({ tag }) => tag === 'h1' || tag === 'main').length > 0;
  prune(root, (element) => isAdvert(element) && !holdsContent(element));
}
