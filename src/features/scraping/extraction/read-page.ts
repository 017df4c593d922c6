import { escapeUTF8 } from 'entities';
import { decodeText } from '../../../platform/html/decode.js';
import { PageTooComplex } from '../../../platform/html/tree.js';
import { type Extracted, extractContent } from './extract.js';
import { identifyLanguage } from './metadata/language.js';
import { parsePage } from './dom/parse-page.js';
import { renderMarkdown } from './rendering/render-markdown.js';
import { renderText } from './rendering/render-text.js';

export type RawPage = { url: string } & ({ html: string } | { bytes: Uint8Array; contentType: string | undefined });

/** For a worker thread, from which an error would come back without its class. */
export async function readPage(page: RawPage): Promise<Extracted | { tooComplex: string }> {
  try {
    if ('html' in page) return await extractContent(page);
    const { url, bytes, contentType } = page;
    const source = decodeText(bytes, contentType);
    const isText = /^\s*text\/(plain|markdown)\b/i.test(contentType ?? '');
    return await (isText ? readText(source, url) : extractContent({ html: source, url }));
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
    needsScripts: false,
    isConsentWall: false,
  };
}
