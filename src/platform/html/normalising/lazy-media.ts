import { largestOf } from '../addresses.js';
import { setOf } from '../elements.js';
import type { Rule } from '../rule.js';
import { hasPixelSize, isTrackingPixel } from '../tracking.js';
import {
  type Attributes,
  childElements,
  createElement,
  findAll,
  findWithin,
  isElement,
  type PageElement,
  type PageNode,
  rawText,
  replaceAll,
  setChildren,
  walk,
} from '../tree.js';

const LOADED = setOf('img source video audio iframe');
/** Where the common loaders keep an address that is to replace the one in `src`, whatever that is. */
const LAZY_SOURCES = (
  'data-src data-lazy-src data-original data-lazy data-lazyload data-original-src data-orig-src data-actualsrc ' +
  'data-echo data-cfsrc data-pagespeed-lazy-src data-ezsrc data-litespeed-src nitro-lazy-src'
).split(' ');
const LAZY_SRCSETS = 'data-srcset data-lazy-srcset data-original-set data-ezsrcset nitro-lazy-srcset'.split(' ');
const PLACEHOLDER_FILE =
  /(?:^|[/_.-])(?:blank|spacer|placeholder|lazy\w{0,8}|loading|loader|spinner|trans|transparent|clear|empty|pixel|1x1|1px|gr[ae]y)(?:[_.-][^/]{0,30})?\.(?:gif|png|svg|jpe?g|webp)(?:$|\?)/i;
const IMAGE_FILE = /^[^\s{["]+\.(?:jpe?g|png|gif|webp|avif|svg)(?:$|[?#])/i;
const SOURCE_NAME = /(?:src|source|url|image|img)(?:$|-)/;
/** A `noscript` with more text than this is content of its own, and not a copy of a picture or a player. */
const LONGEST_FALLBACK = 100;
const TEMPLATE_WIDTH = '1080';
const NOT_A_SOURCE = /link|href|share|pin|fallback|error|placeholder/;

const isPlaceholder = (src = ''): boolean => /^\s*(?:$|data:|about:|#)/.test(src) || PLACEHOLDER_FILE.test(src);
const firstOf = (names: string[], attributes: Attributes): string | undefined =>
  names.map((name) => attributes[name]).find((value) => value?.trim() && /^(?!data:|true$|false$|\d$)/.test(value));

function isLazy(tag: string, attributes: Attributes): boolean {
  for (const name in attributes) if (LAZY_SOURCES.includes(name) || LAZY_SRCSETS.includes(name)) return true;
  return tag === 'img' ? isPlaceholder(attributes.src) : attributes['data-poster'] !== undefined;
}

/** Media that a script was to load get their real address in `src`. */
export const lazyMedia: Rule = {
  isSign: (tag, attributes) =>
    (LOADED.has(tag) && isLazy(tag, attributes)) || /^amp-(?:img|anim|video|audio)$/.test(tag),
  rewrite: (root) =>
    replaceAll(root, (element) => {
      const amp = /^amp-(img|anim|video|audio)$/.exec(element.tag)?.[1];
      if (amp) element.tag = amp === 'anim' ? 'img' : amp;
      if (element.tag === 'picture') fillPicture(element);
      else if (LOADED.has(element.tag)) reveal(element);
      return amp && element.tag === 'img' ? [createElement('img', [], element.attributes)] : undefined;
    }),
};

function reveal({ tag, attributes }: PageElement): void {
  if (!isLazy(tag, attributes)) return;
  const lazySrcset = firstOf(LAZY_SRCSETS, attributes);
  const srcset = lazySrcset ?? (isPlaceholder(largestOf(attributes.srcset ?? '')) ? undefined : attributes.srcset);
  const src = tag === 'img' ? realSource(attributes) : firstOf(LAZY_SOURCES, attributes);
  attributes.poster = attributes['data-poster'] ?? attributes.poster;
  attributes.srcset = srcset;
  if (attributes.sizes === 'auto') attributes.sizes = undefined;
  if (src === undefined) return;
  attributes.src = src;
  // The style hid the placeholder, and a photograph is never as small as one.
  attributes.style = undefined;
  if (hasPixelSize(attributes) && /\.(?:jpe?g|png|webp|avif)(?:$|\?)/i.test(src)) {
    attributes.width = attributes.height = undefined;
  }
}

/** The address that an image was to get, if that is not the one in its `src`. */
function realSource(image: Attributes): string | undefined {
  const lazy = firstOf(LAZY_SOURCES, image);
  // A template such as `photo-{width}.jpg` is for a script to fill in.
  if (lazy && !lazy.includes('{')) return lazy;
  const ofLazySrcset = largestOf(firstOf(LAZY_SRCSETS, image) ?? '');
  if (ofLazySrcset || !isPlaceholder(image.src)) return ofLazySrcset;
  const aside = Object.entries(image).find(
    ([name, value = '']) =>
      /^(?:data-|lazy|file$)/.test(name) &&
      !NOT_A_SOURCE.test(name) &&
      !isPlaceholder(value) &&
      !value.includes('{') &&
      (IMAGE_FILE.test(value) || (SOURCE_NAME.test(name) && /^(?:https?:)?\/\S+$/.test(value))),
  );
  return aside?.[1] ?? largestOf(image.srcset ?? '') ?? lazy?.replace('{width}', TEMPLATE_WIDTH);
}

/** Many apps read only `img`, so one without an address takes that of a `source`. */
function fillPicture(picture: PageElement): void {
  const image = findWithin(picture, 2, ({ tag }) => tag === 'img');
  if (image && (realSource(image.attributes) || !isPlaceholder(image.attributes.src))) return;
  const src = childElements(picture)
    .filter(({ tag }) => tag === 'source')
    .map(({ attributes }) => realSource(attributes))
    .findLast(Boolean);
  if (src && image) image.attributes.src = src;
  else if (src) picture.children.push(createElement('img', [], { src }));
}

const isImage = ({ tag }: PageElement): boolean => tag === 'img';
const isMedia = ({ tag }: PageElement): boolean => /^(?:img|picture|iframe|video|audio|noscript)$/.test(tag);
const sourceOf = ({ attributes }: PageElement): string | undefined => realSource(attributes) ?? attributes.src;
/** The sizes of one image often differ only in their query or in a suffix such as `-300x200`. */
const fileOf = (media: PageElement): string | undefined => sourceOf(media)?.replace(/-\d+x\d+(?=\.)|\?.*/gs, '');

/** Lazy media often have a copy in a `noscript` beside them. Of the two, one with a real address stays. */
export const noscriptMedia: Rule = {
  isSign: (tag) => tag === 'noscript',
  rewrite(root) {
    revealNoscripts(root);
    walk(root, (element) => {
      // What lies directly in a page's head or body counts visitors.
      if (element.tag !== 'head' && element.tag !== 'body') revealNoscripts(element);
      return element.tag !== 'noscript';
    });
  },
};

function revealNoscripts(parent: PageElement): void {
  if (!parent.children.some((child) => isElement(child) && child.tag === 'noscript')) return;
  const siblings = childElements(parent);
  const replacements = new Map<PageNode, PageNode[]>();
  for (const [index, noscript] of siblings.entries()) {
    if (noscript.tag !== 'noscript' || rawText(noscript).trim().length > LONGEST_FALLBACK) continue;
    const media = findAll(noscript, isMedia).filter(({ attributes }) => !isTrackingPixel(attributes));
    const copy = findWithin(media[0], 1, isImage) ?? media[0];
    if (!copy) continue;
    const original = [siblings[index - 1], siblings[index + 1]]
      .filter((sibling) => sibling?.tag !== 'noscript')
      .map((sibling) => findWithin(sibling, 3, ({ tag }) => tag === copy.tag))
      .filter((each) => each !== undefined)
      .find((each) => fileOf(each) === fileOf(copy) || isPlaceholder(each.attributes.src));
    if (original && isPlaceholder(sourceOf(original))) original.attributes = copy.attributes;
    const isCopy = original && (fileOf(original) === fileOf(copy) || original.attributes.alt === copy.attributes.alt);
    replacements.set(noscript, isCopy ? media.slice(1) : media);
  }
  setChildren(
    parent,
    parent.children.flatMap((child) => replacements.get(child) ?? child),
  );
}
