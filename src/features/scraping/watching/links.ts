import { webAddress } from '../../../platform/html/addresses.js';
import { singleSpaced } from '../../../platform/html/characters.js';
import { withoutTracking } from '../../../platform/html/tracking.js';
import { findAll, isHeading, lineage, type PageElement, serialise } from '../../../platform/html/tree.js';
import { textOf } from './watched-text.js';
import type { Selection } from './select.js';
import { Unwatchable } from './unwatchable.js';

const MAX_LINKS = 2000;

/** An item of a JSON Feed. */
interface LinkItem {
  id: string;
  url: string;
  title: string;
  content_html?: string;
  date_published?: string;
}

const isLink = ({ tag, attributes }: PageElement): boolean => tag === 'a' && attributes.href !== undefined;

/** An item for each address that the matches link to. A match with one link is that item's teaser. */
export function linkItems({ page, matches }: Selection, pageUrl: string): LinkItem[] {
  const base = webAddress(page.elements.find(({ tag }) => tag === 'base')?.attributes.href ?? '', pageUrl) ?? pageUrl;
  const items = new Map<string, LinkItem>();
  for (const match of matches) {
    const links = linksOf(match).flatMap((link) => {
      const url = webAddress(link.attributes.href ?? '', base);
      return url && url.replace(/#$/, '') !== pageUrl ? { link, url: withoutTracking(url) } : [];
    });
    const isTeaser = new Set(links.map(({ url }) => url)).size === 1;
    for (const { link, url } of links) {
      const [known, title] = [items.get(url), titleOf(link)];
      // A teaser often links twice, from its picture and from its headline.
      if (known && title.length > known.title.length) known.title = title;
      if (!known) items.set(url, { id: url, url, title, ...(isTeaser && teaserOf(match, base)) });
    }
    if (items.size > MAX_LINKS) {
      throw new Unwatchable(`The selector matches more than ${MAX_LINKS.toLocaleString('en')} links.`);
    }
  }
  if (items.size === 0) throw new Unwatchable('The selector matches no link on the page.');
  return [...items.values()];
}

/** The link that a match is, or lies in. Otherwise the links of its headings, or failing those all of its links. */
function linksOf(match: PageElement): PageElement[] {
  const around = lineage(match).find(isLink);
  if (around) return [around];
  const links = findAll(match, isLink);
  const headlines = links.filter((link) => findAll(link, isHeading).length > 0 || lineage(link).some(isHeading));
  return headlines.length > 0 ? headlines : links;
}

function titleOf(link: PageElement): string {
  const [heading = link] = findAll(link, isHeading);
  const [image] = findAll(link, ({ tag }) => tag === 'img');
  const { title, 'aria-label': label } = link.attributes;
  return singleSpaced(textOf(heading) || (label ?? title ?? image?.attributes.alt ?? ''));
}

function teaserOf(match: PageElement, base: string): Pick<LinkItem, 'content_html' | 'date_published'> {
  // An item's content is read against its own address, but the teaser's links are relative to the page.
  for (const { attributes } of [
    match,
    ...findAll(match, ({ tag }) => tag === 'a'),
    ...findAll(match, ({ tag }) => tag === 'img'),
  ]) {
    for (const name of ['href', 'src', 'data-src']) {
      if (attributes[name]) attributes[name] = webAddress(attributes[name], base) ?? undefined;
    }
    if (attributes.src) attributes.srcset = undefined;
  }
  const [time] = findAll(match, ({ tag }) => tag === 'time');
  const saysMore =
    findAll(match, ({ tag }) => tag === 'img').length > 0 ||
    singleSpaced(textOf(match)) !== titleOf(linksOf(match)[0] ?? match);
  return { content_html: saysMore ? serialise(match.children) : '', date_published: time?.attributes.datetime };
}
