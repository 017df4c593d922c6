import { singleSpaced } from '../../../../../platform/html/characters.js';
import { setOf } from '../../../../../platform/html/elements.js';
import {
  findAll,
  isBlock,
  isElement,
  isHeading,
  type PageElement,
  prune,
  rawText,
} from '../../../../../platform/html/tree.js';
import { findPreamble } from './article-preamble.js';
import { isBoilerplate, type Measures } from '../measuring/measure.js';

/** Dropping one of these alone would leave a hole in its table or list. */
const TABLE_AND_LIST_PARTS = setOf('td th tr thead tbody tfoot li dt dd');
const LONGEST_PROMOTION = 250;

const WIDGET_LABEL =
  /^(?:advert(?:isement)?s?|sponsored|anzeige|publicidade?|publicité|pubblicità|реклама|(?:story|article) continues below.*|continue reading.*|share(?: this\b.*)?|comments?|loading)\W*$/i;
const CROSS_PROMOTION =
  /^\W*(?:(?:related|read (?:more|also|next)|also read|see (?:also|more)|more|watch|recommended|tags?|filed under)\b[\w ]{0,15}:|(?:sign up|subscribe|follow (?:us|me|him|her)|click here)\b)|\bfollow\b.{1,40}\bon (?:twitter|facebook|instagram)|\b(?:sign up|subscribe)\b.{1,50}\bnewsletter/i;

const isImage = ({ tag }: PageElement): boolean => tag === 'img';

/** Removes from an article's body boilerplate, captions, and links to other pages. */
export function trimArticle(
  body: PageElement,
  headline: PageElement | undefined,
  measure: Measures,
  prose: number,
): void {
  const isPromotion = (element: PageElement): boolean => {
    const { size, linkSize } = measure(element);
    if (size === 0 || size > LONGEST_PROMOTION || element.holdsBlocks || element.tag === 'pre') return false;
    const text = singleSpaced(rawText(element));
    return (WIDGET_LABEL.test(text) && !isHeading(element)) || (linkSize > 0 && CROSS_PROMOTION.test(text));
  };
  const isLinkList = (element: PageElement): boolean => {
    const own = measure(element);
    if (own.linkSize <= own.size * 0.7 || own.prose > own.size * 0.2 || element.tag === 'pre') return false;
    // Three or more linked headings are the items of a round-up, and a link that shows its URL is a citation.
    if (isHeading(element)) return linkedHeadings < 3;
    return element.tag !== 'table' && (element.holdsBlocks || !/https?:\/\/|www\./.test(rawText(element)));
  };
  const linkedHeadings = countLinkedHeadings(body, measure);

  const preamble = findPreamble(body, headline, measure, prose);

  prune(body, (element) => {
    const own = measure(element);
    if (element === headline || preamble.has(element)) return true;
    if (isCaptionedImage(element, measure)) {
      element.children = findAll(element, isImage);
      return false;
    }
    // "Boilerplate" with more prose than the rest is the article, in a wrapper named "read more" or "subscribers".
    if (isBoilerplate(own)) return own.role === 'comments' || own.role === 'metadata' || own.prose < prose * 1.5;
    if (element.tag === 'form') return own.prose < prose / 2;
    if (
      !isBlock(element) ||
      TABLE_AND_LIST_PARTS.has(element.tag) ||
      TABLE_AND_LIST_PARTS.has(element.parent?.tag ?? '')
    )
      return false;
    return isLinkList(element) || isPromotion(element);
  });
  dropTrailingHeadings(body);
}

/** An image with its caption and credit, of which only the image stays. */
function isCaptionedImage(element: PageElement, measure: Measures): boolean {
  const { role, size } = measure(element);
  if (size === 0 || (role !== null && role !== 'metadata')) return false;
  if (element.tag !== 'figure' && !element.attributes.class?.includes('caption')) return false;
  const inside = findAll(element, ({ tag }) => /^(?:img|table|pre|blockquote|figure)$/.test(tag));
  return inside.length > 0 && inside.every(isImage);
}

export function countLinkedHeadings(root: PageElement, measure: Measures): number {
  const found = findAll(root, (element) => isHeading(element) || measure(element).role === 'peripheral');
  return found.filter((element) => isHeading(element) && measure(element).linkSize > measure(element).size * 0.7)
    .length;
}

/** Removes headings at the very end, whose sections were removed as boilerplate. Returns true once it reaches text. */
function dropTrailingHeadings({ children }: PageElement): boolean {
  for (let i = children.length - 1; i >= 0; i--) {
    const child = children[i] ?? '';
    if (!isElement(child)) {
      if (child.trim() !== '') return true;
    } else if (isHeading(child)) children[i] = '';
    else if (dropTrailingHeadings(child)) return true;
  }
  return false;
}
