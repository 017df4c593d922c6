import { decodeHTMLStrict } from 'entities';
import { expandEntities } from './declared-entities.js';
import type { FeedDetails, FeedDocument, ParsedFeed } from '../feed-document.js';
import { absoluteUrl, descriptionFrom, htmlLine, languageFrom, positiveInteger, webUrl } from '../fields.js';
import { checkMarkupCount, MAX_LINE_LENGTH, Unreadable } from '../limits.js';
import { DESCRIPTIONS, ICONS, type XmlElement } from './element.js';
import { authorOf, type FeedContext, readItem } from './item.js';
import { linkOf, relOf } from './links.js';
import { pictureUrl } from './media.js';
import { type NameOf, namesIn } from './names.js';
import { type Format, parseFeed } from './parse.js';
import { type FeedRoot, type SplitFeed, splitItems } from './split-items.js';
import { bodyOf, titleOf } from './text.js';

const XML_LANG = /\sxml:lang\s*=\s*["']([^"']*)/i;
const XML_BASE = /\sxml:base\s*=\s*(?:"([^"]*)"|'([^']*)')/i;

/** Opens an RSS, RDF or Atom feed. */
export function openXmlFeed(text: string, root: FeedRoot, url: string): FeedDocument {
  const xml = expandEntities(text.slice(0, root.start), text.slice(root.start));
  checkMarkupCount(xml, 'document');
  const feed = splitItems(xml, root.name);
  const format = root.name.endsWith('feed') ? 'atom' : root.name.endsWith('rdf') ? 'rdf' : 'rss';
  if (format !== 'atom' && feed.startTags.length < 2 && feed.items.length === 0) {
    throw new Unreadable('The document is not a feed: it has neither a channel nor items.');
  }
  return { rawItems: feed.items, parse: (items) => readFeed({ ...feed, items }, format, namesIn(xml), url) };
}

async function readFeed(feed: SplitFeed, format: Format, nameOf: NameOf, url: string): Promise<ParsedFeed> {
  const { channel, items } = await parseFeed(feed, format, nameOf);
  const isAtom = format === 'atom';
  const declaredBase = declaredBaseOf(feed.startTags, url);
  const base = declaredBase ?? url;
  const siteUrl = webUrl(linkOf(channel, base), url);
  const context: FeedContext = {
    isAtom,
    base: declaredBase ?? impliedBase(isAtom ? absoluteUrl(hrefOf(channel, 'self'), url) : siteUrl, url),
    isBaseDeclared: declaredBase !== null,
    author: authorOf(channel),
  };
  return {
    title: channel.first(['title', 'dc:title'], (title) => titleOf(title, isAtom)),
    siteUrl,
    details: detailsOf(channel, feed.startTags, context.base),
    newFeedUrl: channel.first(['itunes:new-feed-url'], ({ text }) => webUrl(text, url)),
    hubLinks: { hub: webUrl(hrefOf(channel, 'hub'), base), self: webUrl(hrefOf(channel, 'self'), base) },
    ttlMinutes: channel.first(['ttl'], (ttl) => positiveInteger(ttl.text)),
    items: items.map((item) => readItem(item, context)),
  };
}

function detailsOf(channel: XmlElement, startTags: string[], base: string): FeedDetails {
  const plainText = (field: XmlElement): string | null => htmlLine(bodyOf(field)?.slice(0, MAX_LINE_LENGTH) ?? '');
  return {
    description: descriptionFrom(channel.first(DESCRIPTIONS, plainText)),
    language:
      channel.first(['language', 'dc:language'], ({ text }) => languageFrom(text)) ??
      languageFrom(XML_LANG.exec(startTags.toReversed().join(''))?.[1]),
    iconUrl: channel.first(ICONS, (icon) => pictureUrl(icon, base)),
  };
}

function declaredBaseOf(startTags: string[], url: string): string | null {
  return startTags.reduce<string | null>((outer, tag) => {
    const [, double, single] = XML_BASE.exec(tag) ?? [];
    return absoluteUrl(decodeHTMLStrict(double ?? single ?? ''), outer ?? url) ?? outer;
  }, null);
}

function hrefOf(channel: XmlElement, rel: string): string | undefined {
  return channel.children('link').find((link) => relOf(link) === rel)?.attributes.href;
}

/** A feed that is served by a proxy or a feed host has its relative links on its own site. */
function impliedBase(home: string | null, url: string): string {
  return home === null || new URL(home).host === new URL(url).host ? url : home;
}
