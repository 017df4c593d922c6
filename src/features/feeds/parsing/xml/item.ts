import { parseDate } from '../../../../platform/dates/dates.js';
import type { Item } from '../feed-document.js';
import { absoluteUrl, byline, tagsFrom, textOrHtmlLine } from '../fields.js';
import { MAX_BODY_LENGTH } from '../limits.js';
import { AUTHORS, BODIES, DATES, TAGS, textOf, TITLES, type XmlElement } from './element.js';
import { baseOf, commentsLinkOf, linkOf } from './links.js';
import { enclosuresOf, fromMedia, imageOf } from './media.js';
import { INLINE_MARKUP } from './repair.js';
import { bodyOf, readableTitleOf, titleOf } from './text.js';

/** What an item inherits from its feed. */
export interface FeedContext {
  isAtom: boolean;
  base: string;
  /** Whether `base` comes from `xml:base`, and so holds for bodies too. */
  isBaseDeclared: boolean;
  author: string | null;
}

const BASE_ON_WRAPPER = /^<[\w:]*div\s[^<>]*xml:base=["']([^"'<>]*)/;
const IS_ABSOLUTE = /^https?:\/\//i;

export function readItem(item: XmlElement, feed: FeedContext): Item {
  const base = baseOf(item, feed.base);
  const guid = item.first(['guid', 'id'], textOf) ?? (item.attributes['rdf:about']?.trim() || null);
  const url =
    item.first(['feedburner:origlink'], (link) => absoluteUrl(link.text, base)) ??
    linkOf(item, base) ??
    permalinkOf(item, guid, base);
  const body = item.first(BODIES, withHtml) ?? fromMedia(item, 'media:description', withHtml);
  const withText = (element: XmlElement): { element: XmlElement; text: string } | null => {
    const text = titleOf(element, feed.isAtom);
    return text === null ? null : { element, text };
  };
  const title = item.first(TITLES, withText) ?? fromMedia(item, 'media:title', withText);
  const isBaseDeclared = feed.isBaseDeclared || item.attributes['xml:base'] !== undefined;
  const pageBase = isBaseDeclared || url === null || !IS_ABSOLUTE.test(url) ? base : url;
  const enclosures = enclosuresOf(item, base);
  return {
    guid,
    title: title?.text ?? null,
    readableTitle: title ? readableTitleOf(title.element, feed.isAtom) : undefined,
    url,
    author: authorOf(item) ?? item.first(['source'], authorOf) ?? feed.author,
    html: body?.html ?? '',
    isCut: (body?.element.text.length ?? 0) > MAX_BODY_LENGTH,
    base: (body && bodyBaseOf(body.element, base)) ?? pageBase,
    date: item.first(DATES, (date) => parseDate(date.text)),
    enclosures,
    tags: tagsFrom(TAGS.flatMap((name) => item.children(name)).map(tagOf)),
    commentsUrl: commentsLinkOf(item, base),
    imageUrl: imageOf(item, enclosures, base),
  };
}

export function authorOf(parent: XmlElement): string | null {
  for (const name of AUTHORS) {
    const line = byline(parent.children(name).map(personOf));
    if (line !== null) return line;
  }
  return null;
}

/** Blogger marks each entry's kind with a category, which is no tag. */
function tagOf({ attributes: { label, term, scheme }, text }: XmlElement): string {
  return scheme?.endsWith('#kind') ? '' : label || term || text;
}

function withHtml(element: XmlElement): { html: string; element: XmlElement } | null {
  const html = bodyOf(element);
  return html === null ? null : { html, element };
}

function personOf(person: XmlElement): string | null {
  const text = person.first(['name', 'email'], textOf) ?? person.text;
  // RSS asks for "address (Name)".
  return textOrHtmlLine(/^[^\s@]+@[^\s(]+\s*\((.+)\)$/.exec(text)?.[1] ?? text);
}

/** A body may declare its base itself, or on the `div` that wraps its XHTML. */
function bodyBaseOf(body: XmlElement, outer: string): string | null {
  const onWrapper = INLINE_MARKUP in body.attributes ? BASE_ON_WRAPPER.exec(body.text)?.[1] : null;
  return absoluteUrl(onWrapper, baseOf(body, outer)) ?? absoluteUrl(body.attributes['xml:base'], outer);
}

function permalinkOf(item: XmlElement, guid: string | null, base: string): string | null {
  const isPermalink = item.children('guid')[0]?.attributes.ispermalink?.toLowerCase();
  if (guid === null || isPermalink === 'false') return null;
  return IS_ABSOLUTE.test(guid) || (isPermalink === 'true' && guid.startsWith('/')) ? absoluteUrl(guid, base) : null;
}
