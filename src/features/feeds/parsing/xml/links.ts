import { absoluteUrl, webUrl } from '../fields.js';
import type { XmlElement } from './element.js';

/** The page that a feed or an item stands for: RSS's link, or Atom's alternate one, HTML first. */
export function linkOf(parent: XmlElement, base: string): string | null {
  const links = parent.children('link').filter((link) => relOf(link) === 'alternate');
  const rank = ({ attributes: { href, type = 'html' } }: XmlElement): number =>
    href === undefined ? 0 : type.includes('html') ? 1 : 2;
  for (const link of links.sort((a, b) => rank(a) - rank(b))) {
    const url = absoluteUrl(link.attributes.href ?? link.text, baseOf(link, base));
    if (url !== null) return url;
  }
  return null;
}

/** The page with an item's comments. Some feeds put a count in `comments`, and Atom's `replies` is a feed by default. */
export function commentsLinkOf(item: XmlElement, base: string): string | null {
  return (
    item.first(['comments'], ({ text }) => (/[/#?]/.test(text) ? webUrl(text, base) : null)) ??
    item.first(['link'], (link) =>
      relOf(link) === 'replies' && link.attributes.type?.includes('html')
        ? webUrl(link.attributes.href, baseOf(link, base))
        : null,
    )
  );
}

export function relOf(link: XmlElement): string {
  return (
    link.attributes.rel?.trim().toLowerCase().replace('http://www.iana.org/assignments/relation/', '') || 'alternate'
  );
}

export function baseOf(element: XmlElement, outer: string): string {
  return absoluteUrl(element.attributes['xml:base'], outer) ?? outer;
}
