import { linkAddress, webAddress } from '../../../../platform/html/addresses.js';
import { singleSpaced } from '../../../../platform/html/characters.js';
import { readableText } from '../../../../platform/html/text/readable-text.js';
import {
  findAll,
  findWithin,
  isHeading,
  type Page,
  type PageElement,
  textWithin,
} from '../../../../platform/html/tree.js';
import type { PageMetadata } from '../../common/content.js';
import type { StructuredData } from './structured-data.js';

/** What a document says of itself, whatever the response that brought it. */
export type DocumentMetadata = Omit<PageMetadata, 'statusCode' | 'contentType'>;

export const NO_METADATA: DocumentMetadata = {
  description: null,
  canonical: null,
  robots: null,
  image: null,
  siteName: null,
  headings: [],
  links: [],
};

const MAX_HEADINGS = 10_000;
const MAX_LINKS = 50_000;
const MAX_CHARACTERS = 2000;
/** How far below a link its image, or the text of a link inside another, is looked for. */
const LINK_LEVELS = 4;

export const oneLine = (text = ''): string => singleSpaced(text).slice(0, MAX_CHARACTERS).toWellFormed();
const isLink = ({ tag, attributes }: PageElement): boolean =>
  (tag === 'a' || tag === 'area') && attributes.href !== undefined;

/** Call this before the tree is cut down to its main content. */
export function readMetadata(page: Page, { meta }: StructuredData, baseUrl: string): DocumentMetadata {
  const first = (...names: string[]): string | undefined => names.map((name) => meta.get(name)).find(Boolean);
  const canonical = page.elements.find(
    ({ tag, attributes }) => tag === 'link' && /(?:^|\s)canonical(?:\s|$)/i.test(attributes.rel ?? ''),
  );
  return {
    description: oneLine(first('description', 'og:description', 'twitter:description')) || null,
    canonical: webAddress(canonical?.attributes.href ?? '', baseUrl),
    robots: oneLine(first('robots')) || null,
    image: webAddress(first('og:image', 'og:image:url', 'twitter:image', 'twitter:image:src') ?? '', baseUrl),
    siteName: oneLine(first('og:site_name', 'application-name')) || null,
    headings: findAll(page.root, isHeading)
      .map((heading) => ({ level: Number(heading.tag[1]), text: oneLine(readableText(heading)) }))
      .filter(({ text }) => text !== '')
      .slice(0, MAX_HEADINGS),
    links: linksOf(page, baseUrl),
  };
}

function linksOf({ root, elements }: Page, baseUrl: string): PageMetadata['links'] {
  // Links that are never closed nest, and reading all of each would take quadratic time.
  const outermost = new Set(findAll(root, isLink));
  const links = new Map<string, PageMetadata['links'][number]>();
  for (const element of elements.filter(isLink)) {
    const { href = '', rel, title, alt, 'aria-label': label } = element.attributes;
    const url = linkAddress(href, baseUrl);
    if (url === null) continue;
    const shown = oneLine(outermost.has(element) ? readableText(element) : textWithin(element, LINK_LEVELS));
    const text =
      shown ||
      oneLine(findWithin(element, LINK_LEVELS, ({ tag }) => tag === 'img')?.attributes.alt || alt || label || title);
    const link = { url, text, rel: oneLine(rel).toLowerCase() || null };
    if (links.set(`${url} ${link.rel}\n${text}`, link).size === MAX_LINKS) break;
  }
  return [...links.values()];
}
