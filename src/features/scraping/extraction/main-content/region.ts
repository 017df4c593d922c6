import { singleSpaced } from '../../../../platform/html/characters.js';
import { findAll, isBlock, lineage, type PageElement, prune, rawText } from '../../../../platform/html/tree.js';
import { isPeripheralByTag, markupOf } from './measuring/boilerplate.js';
import { isControl } from './controls.js';
import { type Measure, type Measures, sumOf } from './measuring/measure.js';
import { findPreceding } from './preceding.js';

/** In an article these names mark adverts. On other pages they also mark the sections that present the subject. */
const PROMOTION = /banner|cta|promo|masthead/i;
const REVIEWS_AND_OTHER_PRODUCTS = /(?<!p)review|upsell|cross-?sell|recently/i;
const TABLE_TAG = /^t(?:able|head|body|foot|[rdh])$/;

/** In characters. */
const SHORTEST_SECTION = 100;
const SHORTEST_TITLE = 15;
const SHORTEST_DUPLICATE = 60;

const unlinkedSize = ({ size, linkSize }: Measure): number => size - linkSize;

/** The page's `<main>`, or the whole page if it has none or most of the text lies outside it. */
export function findRegion(root: PageElement, measure: Measures): PageElement {
  const mains = findAll(root, ({ tag, attributes }) => tag === 'main' || attributes.role === 'main');
  const holdsContent = (main: PageElement): boolean => {
    const { size, plain, role } = measure(main);
    return size > 0 && plain >= measure(root).plain * 0.4 && role !== 'hidden';
  };
  return mains.find(holdsContent) ?? root;
}

/** Removes the boilerplate from a page of many sections or cards: a product, a listing, a home page. */
export function trimRegion(region: PageElement, headline: PageElement | undefined, measure: Measures): void {
  const whole = measure(region);
  const aroundHeadline = new Set(lineage(headline));
  const header = new Set(headline && aroundHeadline.has(region) ? findHeader(region, headline, measure) : []);
  const misnamed = findMisnamed(region, aroundHeadline, measure);
  const linkLists = new Set(findLinkLists(region, aroundHeadline, measure));

  prune(region, (element) => {
    const { tag, attributes } = element;
    const own = measure(element);
    if (tag === 'nav') return true;
    if (aroundHeadline.has(element)) return false;
    if (own.role === 'hidden') return !isCollapsedSection(own) && own.size <= whole.size * 0.9;
    if (own.size === whole.size) return false;
    if (header.has(element)) return true;
    const name = `${attributes.class ?? ''} ${attributes.id ?? ''}`;
    if (own.role === 'peripheral') {
      if (isPeripheralByTag(element)) return true;
      return !misnamed.has(markupOf(element)) && !(PROMOTION.test(name) && unlinkedSize(own) > SHORTEST_SECTION);
    }
    if (own.size > whole.size * 0.7 || own.plain > whole.plain * 0.7) return false;
    if (REVIEWS_AND_OTHER_PRODUCTS.test(name)) return true;
    return linkLists.has(element) || (own.size < whole.size * 0.3 && isControl(element, name, own));
  });
  dropDuplicates(region);
}

/** Hidden prose is a tab or the answer to a question, which a click would show. Hidden links are a menu. */
const isCollapsedSection = ({ prose, size, linkSize }: Measure): boolean =>
  prose > SHORTEST_SECTION && linkSize < size * 0.2;

/** What comes before the headline, unless that is much of the text. */
function findHeader(region: PageElement, headline: PageElement, measure: Measures): PageElement[] {
  const before = findPreceding(region, headline);
  return sumOf('plain', before, measure) < measure(region).plain * 0.3 ? before : [];
}

/** Blocks that are mostly links. On a page with little prose or many such blocks, they are the content: a listing. */
function findLinkLists(region: PageElement, aroundHeadline: Set<PageElement>, measure: Measures): PageElement[] {
  const whole = measure(region);
  if (whole.prose <= whole.size * 0.3) return [];
  const lists = findAll(region, (element) => {
    const { size, linkSize } = measure(element);
    const isContainer = element.holdsBlocks && isBlock(element) && !TABLE_TAG.test(element.tag);
    return isContainer && !aroundHeadline.has(element) && linkSize > size * 0.6;
  });
  return sumOf('size', lists, measure) < whole.size * 0.3 ? lists : [];
}

/** Markup that is named like boilerplate but holds a fifth of the text, as cards of class `related-story` may. */
function findMisnamed(region: PageElement, aroundHeadline: Set<PageElement>, measure: Measures): Set<string> {
  const sizes = new Map<string, number>();
  for (const element of findAll(region, (each) => measure(each).role === 'peripheral' && !aroundHeadline.has(each))) {
    const markup = markupOf(element);
    sizes.set(markup, (sizes.get(markup) ?? 0) + unlinkedSize(measure(element)));
  }
  const threshold = unlinkedSize(measure(region)) * 0.2;
  return new Set([...sizes].filter(([, size]) => size > threshold).map(([markup]) => markup));
}

/**
 * Responsive pages hold a copy of a section for each screen size, and a card may give its title twice in a row. Other
 * short lines, lists, tables and pages with code repeat themselves on purpose, and are left alone.
 */
function dropDuplicates(region: PageElement): void {
  if (findAll(region, ({ tag }) => tag === 'pre').length > 0) return;
  const seen = new Set<string>();
  let previous = '';
  const duplicates = new Set<PageElement>();
  for (const element of findAll(region, ({ tag, holdsBlocks }) => !holdsBlocks || tag === 'table')) {
    if (/^(?:table|li|dd)$/.test(element.tag)) continue;
    const text = singleSpaced(rawText(element));
    if (text === '') continue;
    if (text.length >= SHORTEST_DUPLICATE ? seen.has(text) : text === previous && text.length >= SHORTEST_TITLE) {
      duplicates.add(element);
    }
    seen.add(text);
    previous = text;
  }
  if (duplicates.size > 0) prune(region, (element) => duplicates.has(element));
}
