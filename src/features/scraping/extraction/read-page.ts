import { decodeText } from '../../../platform/html/decode.js';
import { PageTooComplex } from '../../../platform/html/tree.js';
import type { UnreadableCode } from '../common/unreadable.js';
import { type Extracted, extractContent } from './extract.js';
import { identifyLanguage } from './metadata/language.js';
import { NO_METADATA } from './metadata/page-metadata.js';
import { parsePage } from './dom/parse-page.js';
import { plainTextAsHtml } from './plain-text.js';
import { renderMarkdown } from './rendering/render-markdown.js';
import { renderText } from './rendering/render-text.js';

export type RawPage = { url: string } & (
  { html: string } | { text: string } | { bytes: Uint8Array; contentType: string | undefined }
);

export interface ReadOptions {
  wholePage?: boolean;
  /** Also give the decoded document. */
  rawHtml?: boolean;
}

export type Read = Extracted & { rawHtml?: string };

/** It is returned and not thrown, because an error comes back from a worker thread without its class. */
export interface Unreadable {
  unreadable: UnreadableCode;
  message: string;
}

/** For a worker thread. */
export async function readPage(page: RawPage & ReadOptions): Promise<Read | Unreadable> {
  try {
    const { url, wholePage, rawHtml } = page;
    const source = 'bytes' in page ? decodeText(page.bytes, page.contentType) : 'html' in page ? page.html : page.text;
    const isText = 'bytes' in page ? /^\s*text\/(plain|markdown)\b/i.test(page.contentType ?? '') : 'text' in page;
    const extracted = await (isText
      ? readFragment(plainTextAsHtml(source), url)
      : extractContent({ html: source, url, wholePage }));
    return rawHtml ? { ...extracted, rawHtml: source } : extracted;
  } catch (error) {
    if (error instanceof PageTooComplex) return { unreadable: 'too_complex', message: error.message };
    throw error;
  }
}

/** For HTML that Feedlog wrote itself, which is safe and is all content. */
export async function readFragment(html: string, url: string, declaredLanguage?: string): Promise<Extracted> {
  const { root } = parsePage(html);
  const text = renderText(root);
  return {
    title: null,
    author: null,
    publishedAt: null,
    language: await identifyLanguage(text, declaredLanguage),
    text,
    markdown: renderMarkdown(root, url),
    html,
    metadata: NO_METADATA,
    needsScripts: false,
    isConsentWall: false,
  };
}
