import { lineage, type PageElement } from '../../../../platform/html/tree.js';
import { findDensest, findOtherArticles, findParts } from './article/article-body.js';
import { countLinkedHeadings, trimArticle } from './article/article-trimming.js';
import { isBoilerplate, type Measures, measurePage, sumOf } from './measuring/measure.js';
import { findPreceding } from './preceding.js';
import { findRegion, trimRegion } from './region.js';
import { findPosts, trimPosts } from './thread.js';
import { ARTICLE_TYPE } from '../metadata/structured-data.js';

/** In characters of prose. The less a page's markup says that it is an article, the more prose it needs to be one. */
const SHORTEST_ARTICLE = 100;
const SHORT_ARTICLE = 400;
const EVIDENT_ARTICLE = 1000;

interface MeasuredPage {
  root: PageElement;
  headline: PageElement | undefined;
  measure: Measures;
  /** The page's `<main>`, or else the whole page. */
  region: PageElement;
  /** The element with the densest prose, which is the body of the article if there is one. */
  densest: PageElement;
  /** Whether `densest` is in an `<article>`, or has a class such as `entry-content`. */
  isMarkedUp: boolean;
  /** Whether Open Graph, JSON-LD or microdata call the page an article. Many sites say so of every page. */
  declaresArticle: boolean;
}

/**
 * Cuts the tree down to the page's own content: the posts of a thread, the body of an article, or for any other page
 * its main region less the boilerplate. `types` are those that the page declares.
 */
export function findMainContent(root: PageElement, headline: PageElement | undefined, types: string[]): PageElement {
  const declaresArticle = types.some((type) => ARTICLE_TYPE.test(type));
  const measure = measurePage(root, declaresArticle ? findOtherArticles(root, headline) : new Set());
  const region = findRegion(root, measure);
  const densest = findDensest(root, headline, measure);
  const isMarkedUp = measure(densest).role === 'content' || lineage(densest).some(({ tag }) => tag === 'article');
  const page = { root, headline, measure, region, densest, isMarkedUp, declaresArticle };
  const content = asThread(page) ?? asArticle(page);
  if (content) return content;
  trimRegion(region, headline, measure);
  return region;
}

const isInComments = (element: PageElement, measure: Measures): boolean =>
  lineage(element).some((each) => measure(each).role === 'comments');

/** Posts are the content unless they are comments or reviews: a small part of the page, or after a longer text. */
function asThread(page: MeasuredPage): PageElement | undefined {
  const { root, headline, measure, region, densest } = page;
  const posts = findPosts(root, measure);
  const first = posts[0]?.element;
  const postsSize = posts.reduce((sum, { body }) => sum + measure(body).plain, 0);
  const { plain, net } = measure(region);
  if (!first || postsSize <= Math.max(plain * 0.25, net * 0.1)) return undefined;

  // An article's body may share its markup with the comments under it.
  const last = posts.at(-1)?.element ?? first;
  if (page.declaresArticle && !isInComments(first, measure) && isInComments(last, measure)) return undefined;

  // Some forums give the opening post markup of its own.
  const opening = findPreceding(root, first, headline).filter(
    (element) => measure(element).prose > 0 && !isBoilerplate(measure(element)),
  );
  if (sumOf('prose', opening, measure) >= (page.declaresArticle ? 300 : 600)) return undefined;
  const aroundDensest = new Set(lineage(densest));
  const isInThread = posts.some(({ element }) => aroundDensest.has(element)) || lineage(first).includes(densest);
  if (!isInThread && page.isMarkedUp && measure(densest).prose > SHORT_ARTICLE) return undefined;

  const children = [...opening, ...trimPosts(posts, measure)];
  return { tag: 'div', attributes: {}, parent: null, children, holdsBlocks: true };
}

function asArticle(page: MeasuredPage): PageElement | undefined {
  const { headline, measure, densest } = page;
  const parts = findParts(densest, measure, page.declaresArticle);
  const body = parts.length === 1 ? densest : { ...densest, tag: 'div', children: parts };
  const prose = parts.reduce((sum, part) => sum + measure(part).prose, 0);
  if (prose < SHORTEST_ARTICLE || isListing(page, body, prose) || !isArticle(page, prose)) return undefined;
  trimArticle(body, headline, measure, prose);
  return body;
}

/** A listing has many linked headings, with little prose for each. */
function isListing({ region, measure, declaresArticle }: MeasuredPage, body: PageElement, prose: number): boolean {
  const inBody = countLinkedHeadings(body, measure);
  if (inBody >= 3 && prose < inBody * 300) return true;
  const mayBeIntroduction = prose < (declaresArticle ? SHORT_ARTICLE : EVIDENT_ARTICLE);
  return mayBeIntroduction && prose < countLinkedHeadings(region, measure) * 120;
}

function isInReviewsOrFaq({ densest, headline }: MeasuredPage): boolean {
  const aroundHeadline = new Set(lineage(headline));
  return lineage(densest).some(
    (element) => !aroundHeadline.has(element) && /(?<!p)reviews|faq/i.test(element.attributes.class ?? ''),
  );
}

/** An article has its text in one place. Other pages spread theirs over sections. */
function isArticle(page: MeasuredPage, prose: number): boolean {
  const { measure, region, densest, isMarkedUp, declaresArticle } = page;
  // The note above a long index is no article, whatever the page declares.
  if (prose < measure(region).net * 0.1) return false;
  if (declaresArticle && isMarkedUp) return true;
  if (!isMarkedUp && isInReviewsOrFaq(page)) return false;
  if (!declaresArticle && isInComments(densest, measure)) return false;
  const { density } = measure(densest);
  const { plain, size, linkSize } = measure(region);
  // A few paragraphs may be one section of a page, so they must outweigh even what looks like boilerplate.
  if (prose <= SHORT_ARTICLE) return (declaresArticle || isMarkedUp) && density > (size - linkSize) * 0.5;
  if (declaresArticle) return density > plain * 0.2;
  if (isMarkedUp) return density > plain * 0.4;
  return lineage(densest).includes(region) && density > plain * (prose > EVIDENT_ARTICLE ? 0.55 : 0.69);
}
