import { webAddress } from '../../html/addresses.js';
import { sanitiseHtml } from '../../html/sanitise.js';
import { findAuthor, findPublishedAt } from './byline.js';
import { isEmptyShell } from './empty-shell.js';
import { identifyLanguage } from './language.js';
import { findMainContent } from './main-content.js';
import { findAll, type Page, type PageElement, parsePage } from './page-tree.js';
import { renderHtml } from './render-html.js';
import { renderMarkdown } from './render-markdown.js';
import { renderText } from './render-text.js';
import { readStructuredData } from './structured-data.js';
import { findTitle } from './title.js';

export interface Extracted {
  title: string | null;
  author: string | null;
  /** ISO 8601, in UTC. */
  publishedAt: string | null;
  /** ISO 639-1. */
  language: string | null;
  text: string;
  markdown: string;
  html: string;
  /** The page is an empty shell that only a browser can fill. */
  needsScripts: boolean;
}

/** Throws `PageTooComplex` past the limits on nesting and elements. */
export async function extractContent({ html, url }: { html: string; url: string }): Promise<Extracted> {
  const page = parsePage(html);
  const data = readStructuredData(page);
  const { title, heading } = findTitle(page, data, url);
  // Bylines are read first, since finding the content cuts them out of the tree.
  const author = findAuthor(page, data);
  const publishedAt = findPublishedAt(page, data, url);
  const content = findMainContent(page.root, heading, data.types);
  revealLazyImages(content);
  const text = renderText(content);
  const baseUrl = webAddress(firstAttribute(page, 'base', 'href') ?? '', url) ?? url;
  const declared =
    firstAttribute(page, 'html', 'lang') || (data.meta.get('content-language') ?? data.meta.get('og:locale'));
  return {
    title: title || null,
    author,
    publishedAt,
    language: await identifyLanguage(text || title, declared),
    text,
    markdown: renderMarkdown(content, baseUrl),
    html: sanitiseHtml(renderHtml(content), baseUrl),
    needsScripts: isEmptyShell(page, content, text),
  };
}

const firstAttribute = ({ elements }: Page, tag: string, name: string): string | undefined =>
  elements.find((element) => element.tag === tag)?.attributes[name];

/** Pages that load images by script keep the real address aside, and a placeholder in `src`. */
function revealLazyImages(content: PageElement): void {
  for (const { attributes } of findAll(content, ({ tag }) => tag === 'img')) {
    const lazy = attributes['data-src'] || attributes['data-lazy-src'] || attributes['data-original'];
    if (lazy) attributes.src = lazy;
  }
}
