import { findAll, isElement, lineage, type PageElement, walk } from '../../../../../platform/html/tree.js';
import { markupOf } from '../measuring/boilerplate.js';
import { isBoilerplate, isTextBlock, type Measures } from '../measuring/measure.js';

/** Multiplies the score of everything inside an element with this role. */
const ROLE_WEIGHT = { content: 1, peripheral: 0.3, metadata: 0.3, hidden: 0.3, comments: 0.05 };
const CONTENT_CLASS_BONUS = 1.4;

/** An article starts soon after its headline. `distance` is the prose in between, or undefined before the headline. */
const proximityAt = (distance: number | undefined): number =>
  distance === undefined ? 0.5 : Math.min(1, 1500 / (1000 + distance));

/** The element in which the page's prose is densest. */
export function findDensest(root: PageElement, headline: PageElement | undefined, measure: Measures): PageElement {
  const aroundHeadline = new Set(lineage(headline));
  const ownArticle = [...aroundHeadline].find((element) => element.tag === 'article' && measure(element).prose > 500);
  const outsideArticle = new Set(lineage(ownArticle?.parent));
  let best = root;
  let bestScore = 0;
  let distance: number | undefined;
  const visit = (element: PageElement, weight: number): void => {
    const { role, density, prose } = measure(element);
    const holdsHeadline = aroundHeadline.has(element);
    // An ancestor of the headline is a page wrapper, so its class (such as `sidebar-layout`) is ignored.
    if (role !== null && !holdsHeadline) weight *= ROLE_WEIGHT[role];
    if (element === headline) distance = 0;
    const proximity = outsideArticle.has(element) ? 0.5 : !headline || holdsHeadline ? 1 : proximityAt(distance);
    const score = density * weight * proximity * (role === 'content' && !holdsHeadline ? CONTENT_CLASS_BONUS : 1);
    const isContainer =
      !isTextBlock(element) || element.children.some((child) => isElement(child) && child.tag === 'br');
    if (score > bestScore && isContainer) [best, bestScore] = [element, score];
    const distanceBefore = distance;
    for (const child of element.children) if (isElement(child)) visit(child, weight);
    if (distanceBefore !== undefined && isTextBlock(element)) distance = distanceBefore + prose * weight;
  };
  visit(root, 1);
  return best;
}

/**
 * The densest element and what continues it: containers with the same tag and class, as when adverts split an
 * article, and its sibling paragraphs.
 */
export function findParts(densest: PageElement, measure: Measures, declaresArticle: boolean): PageElement[] {
  const ancestors = lineage(densest).slice(1);
  const ownArticle = declaresArticle ? lineage(densest).find(({ tag }) => tag === 'article') : undefined;
  const scope = ownArticle ?? ancestors.slice(0, declaresArticle ? 4 : 7).at(-1);
  if (!scope || scope === densest) return [densest];
  const around = new Set(ancestors);
  const [kind, parentKind] = [markupOf(densest), markupOf(densest.parent)];
  const hasSameMarkup = (element: PageElement): boolean =>
    !!element.attributes.class && markupOf(element) === kind && markupOf(element.parent) === parentKind;
  const isSiblingParagraph = (element: PageElement): boolean =>
    element.parent === densest.parent && element.tag === 'p' && measure(element).prose > 50;
  const parts: PageElement[] = [];
  walk(scope, (element) => {
    if (around.has(element)) return true;
    const own = measure(element);
    if (element !== densest && (isBoilerplate(own) || own.plain === 0)) return false;
    const belongs =
      element === densest || isSiblingParagraph(element) || (hasSameMarkup(element) && own.linkSize < own.size / 4);
    if (belongs) parts.push(element);
    return !belongs;
  });
  return parts;
}

/** The page's other `<article>`s, when the headline lies in one that has text: teasers, or the next story. */
export function findOtherArticles(root: PageElement, headline: PageElement | undefined): Set<PageElement> {
  const around = new Set(lineage(headline));
  const own = [...around].find(({ tag }) => tag === 'article');
  const hasText = own && findAll(own, ({ tag }) => tag === 'p').length > 0;
  return new Set(
    hasText ? findAll(root, (element) => element.tag === 'article').filter((each) => !around.has(each)) : [],
  );
}
