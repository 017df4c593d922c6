import { isBoilerplate, isFlow, type Measures } from './measure.js';
import { findAll, isElement, lineage, type PageElement, walk } from '../dom/page-tree.js';

/** How far text is believed to be the article when the markup around it says otherwise. */
const TRUST = { content: 1, furniture: 0.3, detail: 0.3, hidden: 0.3, comments: 0.05 };
const NAMED_AS_CONTENT = 1.4;

/** An article starts soon after its headline. `distance` is the prose in between, or undefined before the headline. */
const nearnessAt = (distance: number | undefined): number =>
  distance === undefined ? 0.5 : Math.min(1, 1500 / (1000 + distance));

/** The element in which the page's prose is densest. */
export function findDensest(root: PageElement, headline: PageElement | undefined, measure: Measures): PageElement {
  const aroundHeadline = new Set(lineage(headline));
  const story = [...aroundHeadline].find((element) => element.tag === 'article' && measure(element).prose > 500);
  const beyondStory = new Set(lineage(story?.parent));
  let best = root;
  let bestScore = 0;
  let distance: number | undefined;
  const visit = (element: PageElement, trust: number): void => {
    const { role, density, prose } = measure(element);
    const holdsHeadline = aroundHeadline.has(element);
    // What holds the headline is a wrapper, however it is named.
    if (role !== null && !holdsHeadline) trust *= TRUST[role];
    if (element === headline) distance = 0;
    const nearness = beyondStory.has(element) ? 0.5 : !headline || holdsHeadline ? 1 : nearnessAt(distance);
    const score = density * trust * nearness * (role === 'content' && !holdsHeadline ? NAMED_AS_CONTENT : 1);
    const isBox = !isFlow(element) || element.children.some((child) => isElement(child) && child.tag === 'br');
    if (score > bestScore && isBox) [best, bestScore] = [element, score];
    const distanceBefore = distance;
    for (const child of element.children) if (isElement(child)) visit(child, trust);
    if (distanceBefore !== undefined && isFlow(element)) distance = distanceBefore + prose * trust;
  };
  visit(root, 1);
  return best;
}

const signature = (element: PageElement | null): string =>
  `${element?.tag} ${element?.attributes.class?.trim().split(/\s/, 1)[0] ?? ''}`;

/**
 * The densest element and what continues it: boxes of the same kind, as when adverts split an article or a thread has
 * many posts, and paragraphs that lie beside it.
 */
export function findParts(densest: PageElement, measure: Measures, saysArticle: boolean): PageElement[] {
  const ancestors = lineage(densest).slice(1);
  const story = saysArticle ? lineage(densest).find(({ tag }) => tag === 'article') : undefined;
  const scope = story ?? ancestors.slice(0, saysArticle ? 4 : 7).at(-1);
  if (!scope || scope === densest) return [densest];
  const around = new Set(ancestors);
  const [kind, parentKind] = [signature(densest), signature(densest.parent)];
  const isTwin = (element: PageElement): boolean =>
    !!element.attributes.class && signature(element) === kind && signature(element.parent) === parentKind;
  const isNeighbour = (element: PageElement): boolean =>
    element.parent === densest.parent && element.tag === 'p' && measure(element).prose > 50;
  const parts: PageElement[] = [];
  walk(scope, (element) => {
    if (around.has(element)) return true;
    const own = measure(element);
    if (element !== densest && (isBoilerplate(own) || own.plain === 0)) return false;
    const belongs = element === densest || isNeighbour(element) || (isTwin(element) && own.linkSize < own.size / 4);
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
