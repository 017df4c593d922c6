import { escapeUTF8 } from 'entities';
import { decodeText } from '../../../platform/html/decode.js';
import { PageTooComplex } from '../../../platform/html/tree.js';
import { type Extracted, extractContent } from './extract.js';
import { identifyLanguage } from './metadata/language.js';
import { NO_METADATA } from './metadata/page-metadata.js';
import { parsePage } from './dom/parse-page.js';
import { renderMarkdown } from './rendering/render-markdown.js';
import { renderText } from './rendering/render-text.js';

export type RawPage = { url: string } & ({ html: string } | { bytes: Uint8Array; contentType: string | undefined });

export interface ReadOptions {
  wholePage?: boolean;
  /** Also give the decoded document. */
  rawHtml?: boolean;
}

type Read = Extracted & { rawHtml?: string };

/** For a worker thread, from which an error would come back without its class. */
export async function readPage(page: RawPage & ReadOptions): Promise<Read | { tooComplex: string }> {
  try {
    const { url, wholePage, rawHtml } = page;
    const source = 'html' in page ? page.html : decodeText(page.bytes, page.contentType);
    const isText = 'bytes' in page && /^\s*text\/(plain|markdown)\b/i.test(page.contentType ?? '');
    const extracted = await (isText ? readText(source, url) : extractContent({ html: source, url, wholePage }));
    return rawHtml ? { ...extracted, rawHtml: source } : extracted;
  } catch (error) {
    if (error instanceof PageTooComplex) return { tooComplex: error.message };
    throw error;
  }
}

/** All of a plain text is its content. */
async function readText(source: string, url: string): Promise<Extracted> {
  const paragraphs = source
    .split(/\r\n?|\n/)
    .map((line) => escapeUTF8(line.trim()))
    .join('\n')
    .split(/\n{2,}/)
    .filter((paragraph) => paragraph.trim());
  const html = paragraphs.map((paragraph) => `<p>${paragraph.trim().replaceAll('\n', '<br>')}</p>`).join('');
  const { root } = parsePage(html);
  const text = renderText(root);
  const language = await identifyLanguage(text, undefined);
  const markdown = renderMarkdown(root, url);
  return {
    title: null,
    author: null,
    publishedAt: null,
    language,
    text,
    markdown,
    html,
    metadata: NO_METADATA,
    needsScripts: false,
    isConsentWall: false,
  };
}
