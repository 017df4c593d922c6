import { webAddress } from '../../../platform/html/addresses.js';
import { sanitiseTree } from '../../../platform/html/sanitising/sanitise.js';
import { type Page, type PageElement, PageTooComplex, prune, rawText } from '../../../platform/html/tree.js';
import { findAuthor, findPublishedAt } from './metadata/byline.js';
import { isEmptyShell } from './empty-shell.js';
import { identifyLanguage } from './metadata/language.js';
import { isConsentWall, removeConsentNotices } from './main-content/consent-notice.js';
import { revealNoscriptContent } from './main-content/noscript-content.js';
import { findMainContent } from './main-content/main-content.js';
import { parsePage } from './dom/parse-page.js';
import { cutPreserving } from './dom/preserve.js';
import { withPlainNotes } from './rendering/notes.js';
import { renderMarkdown } from './rendering/render-markdown.js';
import { renderText } from './rendering/render-text.js';
import { type DocumentMetadata, readMetadata } from './metadata/page-metadata.js';
import { readStructuredData } from './metadata/structured-data.js';
import { findTitle } from './metadata/title.js';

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
  metadata: DocumentMetadata;
  /** The page is an empty shell that only a browser can fill. */
  needsScripts: boolean;
  /** The page asks for consent to cookies and shows nothing else. */
  isConsentWall: boolean;
}

interface HtmlPage {
  html: string;
  url: string;
  /** Keep all that the page shows, and not only its main content. */
  wholePage?: boolean;
}

const MAX_ADDRESS_CHARACTERS = 50_000_000;

/** Throws `PageTooComplex` past the limits on nesting, elements and addresses. */
export async function extractContent({ html, url, wholePage }: HtmlPage): Promise<Extracted> {
  const page = parsePage(html);
  const hadConsentNotice = removeConsentNotices(page);
  revealNoscriptContent(page);
  const data = readStructuredData(page);
  const { title, heading } = findTitle(page, data, url);
  // Bylines are read first, since finding the content cuts them out of the tree.
  const author = findAuthor(page, data);
  const publishedAt = findPublishedAt(page, data, url);
  const baseUrl = webAddress(firstAttribute(page, 'base', 'href') ?? '', url) ?? url;
  limitAddresses(page, baseUrl);
  const origin = { baseUrl, pageUrl: url };
  const metadata = readMetadata(page, data, baseUrl);
  const content = cutPreserving(page.root, origin, () =>
    wholePage ? page.root : findMainContent(page.root, heading, data.types),
  );
  prune(content, isPermalinkMark);
  const plain = withPlainNotes(content, origin);
  const text = renderText(plain);
  const declared =
    firstAttribute(page, 'html', 'lang') || (data.meta.get('content-language') ?? data.meta.get('og:locale'));
  return {
    title: title.toWellFormed() || null,
    author: author?.toWellFormed() ?? null,
    publishedAt,
    language: await identifyLanguage(text || title, declared),
    text,
    markdown: renderMarkdown(plain, baseUrl),
    metadata,
    needsScripts: isEmptyShell(page, content, text),
    isConsentWall: hadConsentNotice && isConsentWall(content, text, title),
    // This comes last, since it changes the ids in the tree.
    html: sanitiseTree(content, baseUrl, { pageUrl: url }),
  };
}

const firstAttribute = ({ elements }: Page, tag: string, name: string): string | undefined =>
  elements.find((element) => element.tag === tag)?.attributes[name];

/** The base is copied into every relative address, so a small page could otherwise give a huge result. */
function limitAddresses({ elements }: Page, baseUrl: string): void {
  const addresses = elements.filter(({ tag }) => /^(?:a|area|img|video|audio|iframe)$/.test(tag)).length;
  if (addresses * baseUrl.length > MAX_ADDRESS_CHARACTERS) {
    throw new PageTooComplex(`The page's links and images could take more than ${MAX_ADDRESS_CHARACTERS} characters.`);
  }
}

const isPermalinkMark = (element: PageElement): boolean =>
  element.tag === 'a' && !!element.attributes.href?.startsWith('#') && /^[#¶§]$/.test(rawText(element).trim());
