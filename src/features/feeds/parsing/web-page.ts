import { webAddress } from '../../../platform/html/addresses.js';
import { type Attributes, scanHtml } from '../../../platform/html/scan.js';

const PAGE = /<(?:!doctype\s+html|html|head|body|meta|link|title|div|p|h1)[\s>]/i;
const FEED_TYPE = /^application\/(?:(?:rss|atom|rdf|x[.-]atom|x-rss)\+xml|feed\+json)/;
const VAGUE_TYPE = /^(?:application\/(?:xml|json)|text\/xml)/;
const MAX_LINKS = 20;

export function isWebPage(text: string): boolean {
  return PAGE.test(text);
}

/** The feeds that a page links to: in the page's order, but with comment feeds and doubtful ones last. */
export function feedsOfPage(html: string, url: string): string[] {
  const links: { href: string; rank: number }[] = [];
  let base: string | null = null;
  scanHtml(html, {
    open(name, attributes) {
      if (name === 'base') base ??= webAddress(attributes.get('href') ?? '', url);
      const rank = name === 'link' || name === 'a' ? rankOf(attributes) : null;
      if (rank !== null && links.length < MAX_LINKS * 10) links.push({ href: attributes.get('href') ?? '', rank });
    },
    close: () => undefined,
    text: () => undefined,
  });
  const urls = links
    .sort((a, b) => a.rank - b.rank)
    .map(({ href }) => webAddress(href.replace(/^feed:(?=https?:|\/\/)/i, ''), base ?? url));
  return [...new Set(urls)].filter((feed) => feed !== null).slice(0, MAX_LINKS);
}

function rankOf(link: Attributes): number | null {
  const rel = link.get('rel')?.toLowerCase().split(/\s+/) ?? [];
  if (!rel.includes('alternate') && !rel.includes('feed')) return null;
  const type = link.get('type')?.trim().toLowerCase() ?? '';
  const label = `${link.get('title') ?? ''} ${link.get('href') ?? ''}`;
  if (FEED_TYPE.test(type)) return /\bcomments?\b/i.test(label) ? 1 : 0;
  // WordPress offers its REST API as an alternate of type application/json.
  return VAGUE_TYPE.test(type) && /feed|rss|atom/i.test(label) && !label.includes('wp-json') ? 2 : null;
}
