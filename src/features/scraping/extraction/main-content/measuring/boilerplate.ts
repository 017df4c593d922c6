import { setOf } from '../../../../../platform/html/elements.js';
import { childElements, isBlock, isHeading, type PageElement } from '../../../../../platform/html/tree.js';

/**
 * What an element is, judging by its tag, class and id alone. `peripheral` is navigation, adverts, share buttons and
 * the like; `metadata` is bylines, dates and captions. Class names can mislead, so callers also weigh the text.
 */
export type Role = 'content' | 'peripheral' | 'comments' | 'metadata' | 'hidden' | null;

const PERIPHERAL_TAGS = setOf('nav aside footer menu dialog');
const PERIPHERAL_ROLES = setOf('navigation banner contentinfo complementary dialog alertdialog menu menubar search');

const words = (list: string): RegExp => new RegExp(` (?:${list.trim().replace(/\s+/g, '|')})s? `);

const COMMENTS = words('comment commentlist disqus respond replies discussion');
const PERIPHERAL = words(`nav navbar navigation menu breadcrumb sidebar footer masthead toolbar pagination pager
  share sharing sharedaddy social related relatedpost recommended recommendation recirc recirculation trending popular
  newsletter subscribe subscription signup login promo sponsor sponsored ad advert advertisement advertising adsense
  dfp outbrain taboola cookie consent gdpr popup modal banner cta donate readmore morestories
  relatedarticle relatedlink addthis`);
const METADATA = words(`caption credit byline author bio meta metadata timestamp dateline date tag tagcloud
  excerpt teaser \\w*gallery slideshow carousel copyright disclaimer disclosure pullquote print rating toc editsection`);
const NOTE = words('note footnote tip warning caution admonition');
const CONTENT = /(?:article|entry|post|story|blog|news) ?(?:body|content|text)|body ?(?:text|copy|content)/;
const HIDDEN_CLASS = /(?:^|\s)(?:hidden|hide|d-none|sr-only|visually-?hidden|screen-reader-text)(?:\s|$)/;
const SHOWN_WHEN_WIDE = /\b(?:sm|md|lg|xl)[:-](?:block|flex|grid|inline|table)/;
const HIDDEN_STYLE = /display\s*:\s*none|visibility\s*:\s*hidden/i;
/** React streams late parts of a page in hidden elements with such ids, and a script then moves them into place. */
const STREAMED_ID = /^S:[\da-f]+$/;

/** Names that describe a state or a topic (`has-sidebar`, `tag-social`) and not the element's job. */
const MODIFIER = /(?:^|\s)(?:has|is|no|hide|show|with|without|tag|category|topic|format)[-_]\S*/g;

function isHidden({ attributes }: PageElement): boolean {
  const { hidden, style = '', class: classes = '' } = attributes;
  if (STREAMED_ID.test(attributes.id ?? '')) return false;
  if (hidden !== undefined && hidden !== 'until-found') return true;
  return HIDDEN_STYLE.test(style) || (HIDDEN_CLASS.test(classes) && !SHOWN_WHEN_WIDE.test(classes));
}

/** A section of a long document, which opens with its own heading. */
export function isTitledSection(element: PageElement): boolean {
  if (element.tag !== 'section' && element.attributes.class !== 'section') return false;
  const first = childElements(element).find(isBlock);
  return first !== undefined && isHeading(first) && element.attributes.id !== undefined;
}

/** The class and id as lower-case words, with a space on both sides of each. `ad300` gives `ad`; `k9ad` does not. */
function nameWords(element: PageElement): string {
  const { tag, attributes } = element;
  // A heading's or a chapter's id repeats its title, which may be about anything.
  const idIsTitle = /^(?:h\d|span|dt|a)$/.test(tag) || isTitledSection(element);
  const id = idIsTitle && attributes.id !== 'comments' ? '' : (attributes.id ?? '');
  return ` ${attributes.class ?? ''} ${id} `
    .replace(MODIFIER, ' ')
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .replace(/\d*[^a-z\d]+\d*/g, ' ');
}

/** An element's tag and first class, which the items of one template share even when their other classes differ. */
export const markupOf = (element: PageElement | null): string =>
  `${element?.tag} ${element?.attributes.class?.trim().split(/\s/, 1)[0] ?? ''}`;

/** A tag or an ARIA role is surer evidence than a class name. */
export const isPeripheralByTag = ({ tag, attributes }: PageElement): boolean =>
  PERIPHERAL_TAGS.has(tag) || PERIPHERAL_ROLES.has(attributes.role ?? '');

export function roleOf(element: PageElement): Role {
  const { tag, attributes } = element;
  if (tag === 'body' || tag === 'html') return null;
  if (isHidden(element)) return 'hidden';
  if (attributes.itemprop?.includes('articleBody')) return 'content';
  if (tag === 'aside' && NOTE.test(nameWords(element))) return null;
  // A <footer> in a quotation gives its source, and the class of a table cell (`date`, `author`) names its column.
  if (element.parent?.tag === 'blockquote' || (/^t[dh]$/.test(tag) && !element.holdsBlocks)) return null;
  if (isPeripheralByTag(element)) return 'peripheral';
  if (tag === 'figcaption') return 'metadata';
  if (attributes.class === undefined && attributes.id === undefined) return null;
  const name = nameWords(element);
  if (COMMENTS.test(name)) return 'comments';
  if (PERIPHERAL.test(name) && !/ (?:embed|tweet) /.test(name)) return 'peripheral';
  if (METADATA.test(name)) return 'metadata';
  return CONTENT.test(name) ? 'content' : null;
}
