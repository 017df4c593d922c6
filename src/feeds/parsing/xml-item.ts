import { parseDate } from './dates.js';
import type { Enclosure } from './digest.types.js';
import type { Item } from './feed-document.js';
import { absoluteUrl, byline, enclosuresFrom, looseLine, seconds, type WrittenEnclosure } from './fields.js';
import { childrenNamed, firstOf, textOf, type XmlElement } from './xml-elements.js';
import { bodyOf, titleOf } from './xml-prose.js';

/** What an item inherits from its feed. */
export interface FeedContext {
  isAtom: boolean;
  base: string;
  /** Whether `base` comes from `xml:base`, and so holds for bodies too. */
  isBaseDeclared: boolean;
  author: string | null;
}

const TITLES = ['feed.title', 'dc.title', 'media.title', 'itunes.title'];
const BODIES = [
  ...['content.encoded', 'feed.encoded', 'xhtml.body', 'feed.content', 'yandex.full-text', 'feed.description'],
  ...['feed.summary', 'dc.description', 'itunes.summary', 'media.description', 'itunes.subtitle'],
];
const DATES = [
  ...['feed.pubdate', 'feed.published', 'feed.issued', 'dcterms.issued', 'dc.date', 'feed.date', 'dcterms.date'],
  ...['feed.created', 'dcterms.created', 'prism.publicationdate', 'feed.updated', 'feed.modified', 'dcterms.modified'],
];
const AUTHORS = ['dc.creator', 'feed.author', 'feed.creator', 'dcterms.creator', 'itunes.author'];
const IS_ABSOLUTE = /^https?:\/\//i;

export function readItem(element: XmlElement, feed: FeedContext): Item {
  const item = withMediaFields(element);
  const base = baseOf(item, feed.base);
  const guid = firstOf(item, ['feed.guid', 'feed.id'], textOf) ?? (item.attributes['rdf:about']?.trim() || null);
  const url =
    firstOf(item, ['feedburner.origlink'], (link) => absoluteUrl(link.text, base)) ??
    linkOf(item, base) ??
    permalinkOf(item, guid, base);
  const body = firstOf(item, BODIES, (child) => {
    const html = bodyOf(child);
    return html === null ? null : { html, child };
  });
  const isBaseDeclared = feed.isBaseDeclared || 'xml:base' in item.attributes;
  const pageBase = isBaseDeclared || url === null || !IS_ABSOLUTE.test(url) ? base : url;
  return {
    guid,
    title: firstOf(item, TITLES, (title) => titleOf(title, feed.isAtom)),
    url,
    author: authorOf(item) ?? firstOf(item, ['feed.source'], authorOf) ?? feed.author,
    html: body?.html ?? '',
    base: (body && bodyBaseOf(body.child, base)) ?? pageBase,
    date: firstOf(item, DATES, (date) => parseDate(date.text)),
    enclosures: enclosuresOf(item, base),
  };
}

/** The page that a feed or an item stands for: RSS's link, or Atom's alternate one, HTML first. */
export function linkOf(parent: XmlElement, base: string): string | null {
  const links = childrenNamed(parent, 'feed.link').filter((link) => relOf(link) === 'alternate');
  const rank = ({ attributes: { href, type = 'html' } }: XmlElement): number =>
    href === undefined ? 0 : type.includes('html') ? 1 : 2;
  for (const link of links.sort((a, b) => rank(a) - rank(b))) {
    const url = absoluteUrl(link.attributes.href ?? link.text, baseOf(link, base));
    if (url !== null) return url;
  }
  return null;
}

export function relOf(link: XmlElement): string {
  return (
    link.attributes.rel?.trim().toLowerCase().replace('http://www.iana.org/assignments/relation/', '') || 'alternate'
  );
}

export function authorOf(parent: XmlElement): string | null {
  for (const name of AUTHORS) {
    const authors = childrenNamed(parent, name);
    const line = authors.length === 0 ? null : byline(authors.map(personOf));
    if (line !== null) return line;
  }
  return null;
}

function personOf(person: XmlElement): string | null {
  const text = firstOf(person, ['feed.name', 'feed.email'], textOf) ?? person.text;
  // RSS asks for "address (Name)".
  return looseLine(/^[^\s@]+@[^\s(]+\s*\((.+)\)$/.exec(text)?.[1] ?? text);
}

function baseOf(element: XmlElement, outer: string): string {
  return absoluteUrl(element.attributes['xml:base'], outer) ?? outer;
}

/** A body may declare its base itself, or on the `div` that wraps its XHTML. */
function bodyBaseOf(body: XmlElement, outer: string): string | null {
  const onWrapper = /^\s*<[\w:]*div\s[^<>]*xml:base=["']([^"'<>]*)/.exec(body.prose ?? '')?.[1];
  return absoluteUrl(onWrapper, baseOf(body, outer)) ?? absoluteUrl(body.attributes['xml:base'], outer);
}

function permalinkOf(item: XmlElement, guid: string | null, base: string): string | null {
  const claim = childrenNamed(item, 'feed.guid')[0]?.attributes.ispermalink?.toLowerCase();
  if (guid === null || claim === 'false') return null;
  return IS_ABSOLUTE.test(guid) || (claim === 'true' && guid.startsWith('/')) ? absoluteUrl(guid, base) : null;
}

/** Media RSS fields mean the same on the item, in a group, or on one file. */
function withMediaFields(item: XmlElement): XmlElement {
  const inner = (parent: XmlElement): XmlElement[] =>
    parent.children
      .filter(({ name }) => name === 'media.group' || name === 'media.content')
      .flatMap((holder) => [...holder.children.filter(({ name }) => name.startsWith('media.')), ...inner(holder)]);
  const fields = inner(item);
  return fields.length === 0 ? item : { ...item, children: [...item.children, ...fields] };
}

function enclosuresOf(item: XmlElement, base: string): Enclosure[] {
  const written = (file: XmlElement): WrittenEnclosure => {
    const { url, href, src, type, length, filesize, duration } = file.attributes;
    return {
      url: url ?? href ?? src ?? file.attributes['rdf:resource'] ?? file.text,
      type: type ?? file.attributes['enc:type'],
      length: length ?? filesize ?? file.attributes['enc:length'],
      duration,
      base: baseOf(file, base),
    };
  };
  const files = item.children.filter(isFile);
  if (files.length === 0) return enclosuresFrom(childrenNamed(item, 'media.thumbnail').slice(0, 1).map(written));

  const enclosures = enclosuresFrom(files.map(written));
  const episode = enclosures.find(({ type }) => !type?.startsWith('image/'));
  if (episode) episode.duration ??= firstOf(item, ['itunes.duration'], ({ text }) => seconds(text));
  return enclosures;
}

function isFile(element: XmlElement): boolean {
  const { name, attributes } = element;
  if (name === 'feed.link') return relOf(element) === 'enclosure';
  if (name === 'feed.content') return attributes.src !== undefined;
  // YouTube still names a Flash player here, which nothing can play.
  if (name === 'media.content') return attributes.type !== 'application/x-shockwave-flash';
  return name === 'feed.enclosure' || name === 'enc.enclosure';
}
