import { findAll, type PageElement, prune, textWithin } from '../../../platform/html/tree.js';

/** A word of a class or an id, as in `ad`, `ad-slot` and `top_ads`. */
const NAMED =
  /(?<!(?:has|no|with|without)[-_])(?<![a-z\d])(?:ads?|adv|adverts?|advertis(?:ing|ements?)|ads(?:bygoogle|ense|lot)|ad(?:box|unit|banner|container|wrapper)|sponsor(?:s|ed)?|dfp|gpt-ad|outbrain|taboola)(?![a-z])/i;
const LABEL =
  /^\s*(?:Ad|Advert|Advertisement|ADVERTISEMENT|Sponsored(?: content| by)?|SPONSORED|Promoted|Anzeige|Werbung|Publicité|Publicidade?|Pubblicità)(?:\s*[:–—|·]|\s+-|\s*$)/;
const LONGEST_LABELLED = 300;

function isAdvert(element: PageElement): boolean {
  const { class: classes = '', id = '', rel = '', 'aria-label': label = '' } = element.attributes;
  if (NAMED.test(`${classes} ${id} ${rel} ${label}`)) return true;
  return Object.keys(element.attributes).some((name) => /^data-ad(?:$|-|unit|slot)/.test(name)) || isLabelled(element);
}

/** A short element whose first words call it an advert. */
function isLabelled(element: PageElement): boolean {
  const first = element.children.find((child) => typeof child !== 'string' || child.trim());
  // With many children it is a part of the page that happens to begin with an advert.
  if (first === undefined || element.children.length > 7) return false;
  const opening = textWithin(first, 1);
  const isOnlyLabel = opening.trim().length < 20;
  return (
    LABEL.test(opening) &&
    (typeof first === 'string' || isOnlyLabel) &&
    textWithin(element, 4).length <= LONGEST_LABELLED
  );
}

/** Takes the adverts out from under `root`. An element that holds the page's headline is none, whatever its name. */
export function removeAdverts(root: PageElement): void {
  const holdsContent = (element: PageElement): boolean =>
    /^(?:html|body|main)$/.test(element.tag) ||
    findAll(element, ({ tag }) => tag === 'h1' || tag === 'main').length > 0;
  prune(root, (element) => isAdvert(element) && !holdsContent(element));
}
