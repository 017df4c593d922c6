import { findDensest, findOtherArticles, findParts } from './article-body.js';
import { countLinkedHeadings, trimArticle } from './article-trimming.js';
import { type Measures, measurePage } from './measure.js';
import { findAll, lineage, type PageElement, prune } from '../dom/page-tree.js';
import { ARTICLE_TYPE } from '../metadata/structured-data.js';

const OTHER_TYPE = /^(?:og:)?product|^(?:discussionforumposting|qapage|faqpage|collectionpage|searchresultspage)$/;

/** In characters of prose. Below the first a page is no article; above the second it need not declare itself one. */
const SHORTEST_ARTICLE = 100;
const EVIDENT_ARTICLE = 1000;

/**
 * Cuts the tree down to the page's own content: an article's body, or for any other page its main region less the
 * navigation. `types` are those that the page declares.
 */
export function findMainContent(root: PageElement, headline: PageElement | undefined, types: string[]): PageElement {
  const declaresArticle = types.some((type) => ARTICLE_TYPE.test(type));
  const declaresOtherType = types.some((type) => OTHER_TYPE.test(type)) && !declaresArticle;
  const measure = measurePage(root, declaresArticle ? findOtherArticles(root, headline) : new Set());
  const densest = findDensest(root, headline, measure);
  const parts = findParts(densest, measure, declaresArticle);
  const total = (key: 'prose' | 'plain'): number => parts.reduce((sum, part) => sum + measure(part)[key], 0);
  const body = parts.length === 1 ? densest : { ...densest, tag: 'div', children: parts };
  const region = findRegion(root, measure);

  const isComments = lineage(densest).some((element) => measure(element).role === 'comments') && !declaresArticle;
  const linkedHeadings = countLinkedHeadings(body, measure);
  const isListing = linkedHeadings >= 3 && total('prose') / linkedHeadings < 400;
  const isMarked = measure(densest).role === 'content' || lineage(densest).some(({ tag }) => tag === 'article');
  const dominatesPage =
    total('prose') > EVIDENT_ARTICLE || total('plain') > measure(region).plain * (isMarked ? 0.5 : 0.7);
  if (
    total('prose') < SHORTEST_ARTICLE ||
    declaresOtherType ||
    isComments ||
    (!declaresArticle && (isListing || !dominatesPage))
  ) {
    trimRegion(region, headline, measure);
    return region;
  }
  // A thread keeps what lies between its posts, which says who wrote each.
  const posts = parts.filter(({ tag }) => tag !== 'p');
  const thread = declaresArticle || posts.length < 3 ? undefined : commonAncestor(posts);
  if (thread) {
    trimRegion(thread, headline, measure);
    return thread;
  }
  trimArticle(body, headline, measure, total('prose'));
  return body;
}

/** `elements` are in document order, so what holds the first and the last holds them all. */
function commonAncestor(elements: PageElement[]): PageElement | undefined {
  const aroundLast = new Set(lineage(elements.at(-1)));
  return lineage(elements[0]).find((element) => aroundLast.has(element));
}

function findRegion(root: PageElement, measure: Measures): PageElement {
  const mains = findAll(root, ({ tag, attributes }) => tag === 'main' || attributes.role === 'main');
  return mains.find((main) => measure(main).size > 0 && measure(main).role !== 'hidden') ?? root;
}

function trimRegion(region: PageElement, headline: PageElement | undefined, measure: Measures): void {
  const aroundHeadline = new Set(lineage(headline));
  const { size, linkSize } = measure(region);
  prune(region, (element) => {
    const own = measure(element);
    // Whatever holds all that there is to read stays, as does a wrapper that is only named like a sidebar.
    if (own.size === size && own.role !== 'hidden' && element.tag !== 'nav') return false;
    if (aroundHeadline.has(element) && element.tag !== 'nav') return false;
    if (own.role === 'hidden') return own.size < size || own.prose === 0;
    if (element.tag === 'header') return element.parent?.tag === 'body' && own.linkSize > own.size / 2;
    if (own.role !== 'peripheral') return false;
    return element.tag !== 'div' || own.size - own.linkSize < (size - linkSize) * 0.7;
  });
}
