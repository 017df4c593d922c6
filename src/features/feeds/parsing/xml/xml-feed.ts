import { decodeHTMLStrict } from 'entities';
import { webAddress } from '../../../../platform/html/addresses.js';
import { expandEntities } from './declared-entities.js';
import type { FeedDocument } from '../feed-document.js';
import { absoluteUrl, positiveInteger } from '../fields.js';
import { Unreadable } from '../limits.js';
import { XmlElement } from './xml-element.js';
import { authorOf, type FeedContext, readItem } from './xml-item.js';
import { linkOf, relOf } from './xml-links.js';
import { namesIn } from './xml-names.js';
import { type FeedRoot, outline } from './xml-outline.js';
import { titleOf } from './xml-prose.js';
import { XmlReader } from './xml-reader.js';

const XML_BASE = /\sxml:base\s*=\s*(?:"([^"]*)"|'([^']*)')/i;

/** Opens an RSS, RDF or Atom feed. */
export async function openXmlFeed(text: string, root: FeedRoot, url: string): Promise<FeedDocument> {
  const xml = expandEntities(text.slice(0, root.start), text.slice(root.start));
  const { containers, head, items } = outline(xml, root.name);
  const isAtom = root.name.endsWith('feed');
  if (!isAtom && containers.length < 2 && items.length === 0) {
    throw new Unreadable('The document is not a feed: it has neither a channel nor items.');
  }
  const reader = new XmlReader(namesIn(xml));
  const [channel = new XmlElement('feed.channel', '', [])] = await reader.read(
    [`<channel>${head}`],
    (element) => element,
  );

  const declaredBase = declaredBaseOf(containers, url);
  const siteUrl = webAddress(linkOf(channel, declaredBase ?? url) ?? '', url);
  const context: FeedContext = {
    isAtom,
    base: declaredBase ?? impliedBase(isAtom ? selfLinkOf(channel, url) : siteUrl, url),
    isBaseDeclared: declaredBase !== null,
    author: authorOf(channel),
  };
  return {
    title: channel.first(['feed.title', 'dc.title'], (title) => titleOf(title, isAtom)),
    siteUrl,
    ttlMinutes: channel.first(['feed.ttl'], (ttl) => positiveInteger(ttl.text)),
    sources: items,
    read: (sources) => reader.read(sources, (item) => readItem(item, context)),
  };
}

function declaredBaseOf(startTags: string[], url: string): string | null {
  return startTags.reduce<string | null>((outer, tag) => {
    const [, double, single] = XML_BASE.exec(tag) ?? [];
    return absoluteUrl(decodeHTMLStrict(double ?? single ?? ''), outer ?? url) ?? outer;
  }, null);
}

function selfLinkOf(channel: XmlElement, url: string): string | null {
  return absoluteUrl(channel.children('feed.link').find((link) => relOf(link) === 'self')?.attributes.href, url);
}

/** A feed that is served by a proxy or a feed host has its relative links on its own site. */
function impliedBase(home: string | null, url: string): string {
  return home === null || new URL(home).host === new URL(url).host ? url : home;
}
