import { singleSpaced } from '../../../../platform/html/characters.js';
import {
  findAll,
  isElement,
  isHeading,
  type PageElement,
  type PageNode,
  prune,
  rawText,
} from '../../../../platform/html/tree.js';
import { markupOf } from './measuring/boilerplate.js';
import type { Measures } from './measuring/measure.js';

export interface Post {
  /** The whole post, with its author's details and its buttons. */
  element: PageElement;
  /** What its author wrote. */
  body: PageElement;
}

const BODY_TAG = /^(?:div|article|section|blockquote|td|span)$/;
const AUTHOR_CLASS = /author|user|creator|poster|member|profile|byline/i;
const PROFILE_LINK = /\/(?:u|users?|members?|profiles?|people)\b|\/@/i;
const DATE = /\b(?:19|20)\d\d\b|\d:\d\d|\bago\b/;
/** A body and its wrappers hold nearly the same prose, so several of the best groups are tried. */
const MAX_CANDIDATES = 8;

/**
 * The posts of a discussion: the repeated markup that holds the most prose, if most of its instances have an author and
 * a date beside them. Comments under an article match too, so the caller decides whether the posts are the content.
 */
export function findPosts(root: PageElement, measure: Measures): Post[] {
  const groups = groupByMarkup(root, measure)
    .filter((bodies) => bodies.length >= 2)
    .map((bodies) => ({ bodies, density: bodies.reduce((sum, body) => sum + measure(body).density, 0) }))
    .sort((a, b) => b.density - a.density)
    .slice(0, MAX_CANDIDATES);
  for (const { bodies, density } of groups) {
    if (density <= (groups[0]?.density ?? 0) * 0.75) break;
    const posts = postsAround(bodies);
    const withByline = posts.filter((post) => hasByline(post, measure)).length;
    if (withByline >= 2 && withByline >= posts.length * 0.6) return posts;
  }
  return [];
}

/** Containers by tag and first class, or else by id, ignoring digits. No member of a group lies inside another. */
function groupByMarkup(root: PageElement, measure: Measures): PageElement[][] {
  const groups = new Map<string, PageElement[]>();
  const open = new Set<string>();
  const pageSize = measure(root).size;
  const visit = (element: PageElement): void => {
    const { role, size } = measure(element);
    if ((role === 'hidden' || role === 'peripheral') && size < pageSize * 0.3) return;
    const { tag, attributes } = element;
    const name = BODY_TAG.test(tag) && (attributes.class ? markupOf(element) : attributes.id);
    const key = name ? name.replace(/\d+/g, '') : undefined;
    const isMember = key !== undefined && !open.has(key);
    if (isMember) {
      open.add(key);
      if (!groups.get(key)?.push(element)) groups.set(key, [element]);
    }
    for (const child of element.children) if (isElement(child)) visit(child);
    if (isMember) open.delete(key);
  };
  visit(root);
  return [...groups.values()];
}

/** A post is the largest element that holds one body and no other. */
function postsAround(bodies: PageElement[]): Post[] {
  const holdsOne = new Set<PageElement>();
  const holdsSeveral = new Set<PageElement>();
  for (const body of bodies) {
    for (let element = body.parent; element && !holdsSeveral.has(element); element = element.parent) {
      (holdsOne.has(element) ? holdsSeveral : holdsOne).add(element);
    }
  }
  return bodies.map((body) => {
    let element = body;
    while (element.parent && !holdsSeveral.has(element.parent)) element = element.parent;
    return { element, body };
  });
}

/** The outermost matching elements of a post that lie outside its body. */
const findBeside = ({ element, body }: Post, matches: (each: PageElement) => boolean): PageElement[] =>
  element === body ? [] : findAll(element, (each) => each === body || matches(each)).filter((each) => each !== body);

function authorOf(post: Post, measure: Measures): string | undefined {
  const isName = (element: PageElement): boolean => {
    const { size } = measure(element);
    const { class: classes = '', itemprop = '', href = '' } = element.attributes;
    return (
      size > 1 &&
      size < 40 &&
      !element.holdsBlocks &&
      (AUTHOR_CLASS.test(classes + itemprop) || PROFILE_LINK.test(href))
    );
  };
  const [name] = findBeside(post, isName);
  return name && textsOf(name).find((text) => text.length > 1 && !/^by$/i.test(text));
}

/** A name often shares its element with an avatar's initial or a date, each in a text node of its own. */
const textsOf = (node: PageNode): string[] => (isElement(node) ? node.children.flatMap(textsOf) : [singleSpaced(node)]);

/** A card in a list of articles has an author and a date too, but also a title that links to another page. */
function hasByline(post: Post, measure: Measures): boolean {
  const isDate = (element: PageElement): boolean =>
    element.tag === 'time' || (!element.holdsBlocks && measure(element).size < 60 && DATE.test(rawText(element)));
  const leavesPage = ({ attributes: { href } }: PageElement): boolean => !!href && !href.includes('#');
  const isLinkedTitle = (heading: PageElement): boolean =>
    measure(heading).size > 25 &&
    (findAll(heading, leavesPage).length > 0 || (!!heading.parent && leavesPage(heading.parent)));
  return (
    authorOf(post, measure) !== undefined &&
    findBeside(post, isDate).length > 0 &&
    !findBeside(post, isHeading).some(isLinkedTitle)
  );
}

/** Each post as its author's name and its body, without signatures, buttons and profile details. */
export function trimPosts(posts: Post[], measure: Measures): PageElement[] {
  return posts.flatMap((post) => {
    const { body } = post;
    const author = authorOf(post, measure);
    prune(body, (element) => {
      const { role } = measure(element);
      const name = element.attributes.class ?? '';
      return role === 'hidden' || (role === 'peripheral' && !/quote/i.test(name)) || /signature/i.test(name);
    });
    // A body may be a table cell or a quotation only for the sake of the forum's layout.
    const text = { ...body, tag: 'div' };
    return author ? [{ tag: 'p', attributes: {}, parent: null, children: [author], holdsBlocks: false }, text] : [text];
  });
}
