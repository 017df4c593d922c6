import { Parser } from 'htmlparser2';
import { webAddress } from '../../../platform/html/addresses.js';
import { MAX_DEPTH } from './limits.js';

type Attributes = Partial<Record<string, string>>;

const PAGE = /<(?:!doctype\s+html|html|head|body|meta|link|title|div|p|h1)[\s>]/i;
const FEED_TYPE = /^application\/(?:(?:rss|atom|rdf|x[.-]atom|x-rss)\+xml|feed\+json)/;
const VAGUE_TYPE = /^(?:application\/(?:xml|json)|text\/xml)/;
const MAX_LINKS = 20;
const MAX_PAGE_LENGTH = 3_000_000;

export function isWebPage(text: string): boolean {
  return PAGE.test(text);
}

/** The feeds that a page links to: in the page's order, but with comment feeds and doubtful ones last. */
export function feedsOfPage(html: string, url: string): string[] {
  return linksOfPage(html, url, (name, link) => (name === 'link' || name === 'a' ? feedRank(link) : null));
}

/** The icons that a page names. Those that every app can draw come before SVG. */
export function iconsOfPage(html: string, url: string): string[] {
  return linksOfPage(html, url, (name, link) => (name === 'link' ? iconRank(link) : null));
}

/** The addresses of the elements that have a rank, lowest rank first. */
function linksOfPage(html: string, url: string, rankOf: (name: string, link: Attributes) => number | null): string[] {
  const links: { href: string; rank: number }[] = [];
  let base: string | null = null;
  let depth = 0;
  const parser = new Parser({
    onopentag(name, attributes: Attributes) {
      // The parser's time for each tag grows with the depth.
      if (++depth > MAX_DEPTH) parser.pause();
      const { href = '' } = attributes;
      if (name === 'base') base ??= webAddress(href, url);
      const rank = rankOf(name, attributes);
      if (rank !== null && links.length < MAX_LINKS * 10) links.push({ href, rank });
    },
    onclosetag: () => void depth--,
  });
  parser.end(html.slice(0, MAX_PAGE_LENGTH));
  const urls = links
    .sort((a, b) => a.rank - b.rank)
    .map(({ href }) => webAddress(href.replace(/^feed:(?=https?:|\/\/)/i, ''), base ?? url));
  return [...new Set(urls)].filter((link) => link !== null).slice(0, MAX_LINKS);
}

function relationsOf(link: Attributes): string[] {
  return link.rel?.toLowerCase().split(/\s+/) ?? [];
}

function iconRank(link: Attributes): number | null {
  const rel = relationsOf(link);
  if (rel.includes('icon')) return /svg/i.test(`${link.type} ${link.href}`) ? 2 : 0;
  return rel.some((relation) => relation.startsWith('apple-touch-icon')) ? 1 : null;
}

function feedRank(link: Attributes): number | null {
  const rel = relationsOf(link);
  if (!rel.includes('alternate') && !rel.includes('feed')) return null;
  const type = link.type?.trim().toLowerCase() ?? '';
  const label = `${link.title ?? ''} ${link.href ?? ''}`;
  if (FEED_TYPE.test(type)) return /\bcomments?\b/i.test(label) ? 1 : 0;
  // WordPress offers its REST API as an alternate of type application/json.
  return VAGUE_TYPE.test(type) && /feed|rss|atom/i.test(label) && !label.includes('wp-json') ? 2 : null;
}
