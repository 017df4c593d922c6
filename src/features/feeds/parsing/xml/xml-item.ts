import { parseDate } from '../../../../platform/dates/dates.js';

import type { Item } from '../feed-document.js';
import { absoluteUrl, byline, looseLine } from '../fields.js';
import { type Name, textOf, type XmlElement } from './xml-element.js';
import { baseOf, linkOf } from './xml-links.js';
import { enclosuresOf, fromMedia } from './xml-media.js';
import { bodyOf, titleOf } from './xml-prose.js';

/** What an item inherits from its feed. */
export interface FeedContext {
  isAtom: boolean;
  base: string;
  /** Whether `base` comes from `xml:base`, and so holds for bodies too. */
  isBaseDeclared: boolean;
  author: string | null;
}

const TITLES: Name[] = ['feed.title', 'dc.title', 'media.title', 'itunes.title'];
const BODIES: Name[] = [
  'content.encoded',
  'feed.encoded',
  'xhtml.body',
  'feed.content',
  'yandex.full-text',
  'feed.description',
  'feed.summary',
  'dc.description',
  'itunes.summary',
  'media.description',
  'itunes.subtitle',
];
const DATES: Name[] = [
  'feed.pubdate',
  'feed.published',
  'feed.issued',
  'dcterms.issued',
  'dc.date',
  'feed.date',
  'dcterms.date',
  'feed.created',
  'dcterms.created',
  'prism.publicationdate',
  'feed.updated',
  'feed.modified',
  'dcterms.modified',
];
const AUTHORS: Name[] = ['dc.creator', 'feed.author', 'feed.creator', 'dcterms.creator', 'itunes.author'];
const IS_ABSOLUTE = /^https?:\/\//i;

export function readItem(item: XmlElement, feed: FeedContext): Item {
  const base = baseOf(item, feed.base);
  const guid = item.first(['feed.guid', 'feed.id'], textOf) ?? (item.attributes['rdf:about']?.trim() || null);
  const url =
    item.first(['feedburner.origlink'], (link) => absoluteUrl(link.text, base)) ??
    linkOf(item, base) ??
    permalinkOf(item, guid, base);
  const body = item.first(BODIES, withHtml) ?? fromMedia(item, 'media.description', withHtml);
  const plainTitle = (title: XmlElement): string | null => titleOf(title, feed.isAtom);
  const isBaseDeclared = feed.isBaseDeclared || 'xml:base' in item.attributes;
  const pageBase = isBaseDeclared || url === null || !IS_ABSOLUTE.test(url) ? base : url;
  return {
    guid,
    title: item.first(TITLES, plainTitle) ?? fromMedia(item, 'media.title', plainTitle),
    url,
    author: authorOf(item) ?? item.first(['feed.source'], authorOf) ?? feed.author,
    html: body?.html ?? '',
    isCut: body?.child.isCut ?? false,
    base: (body && bodyBaseOf(body.child, base)) ?? pageBase,
    date: item.first(DATES, (date) => parseDate(date.text)),
    enclosures: enclosuresOf(item, base),
  };
}

export function authorOf(parent: XmlElement): string | null {
  for (const name of AUTHORS) {
    const authors = parent.children(name);
    const line = authors.length === 0 ? null : byline(authors.map(personOf));
    if (line !== null) return line;
  }
  return null;
}

function withHtml(child: XmlElement): { html: string; child: XmlElement } | null {
  const html = bodyOf(child);
  return html === null ? null : { html, child };
}

function personOf(person: XmlElement): string | null {
  const text = person.first(['feed.name', 'feed.email'], textOf) ?? person.text;
  // RSS asks for "address (Name)".
  return looseLine(/^[^\s@]+@[^\s(]+\s*\((.+)\)$/.exec(text)?.[1] ?? text);
}

/** A body may declare its base itself, or on the `div` that wraps its XHTML. */
function bodyBaseOf(body: XmlElement, outer: string): string | null {
  const onWrapper = /^\s*<[\w:]*div\s[^<>]*xml:base=["']([^"'<>]*)/.exec(body.prose ?? '')?.[1];
  return absoluteUrl(onWrapper, baseOf(body, outer)) ?? absoluteUrl(body.attributes['xml:base'], outer);
}

function permalinkOf(item: XmlElement, guid: string | null, base: string): string | null {
  const claim = item.children('feed.guid')[0]?.attributes.ispermalink?.toLowerCase();
  if (guid === null || claim === 'false') return null;
  return IS_ABSOLUTE.test(guid) || (claim === 'true' && guid.startsWith('/')) ? absoluteUrl(guid, base) : null;
}
