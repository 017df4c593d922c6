// These run in a worker thread, one before the provider is asked and one after. Both find the same segments.
import { findAll, type PageElement } from '../../../../platform/html/tree.js';
import type { Content } from '../../common/content.js';
import { parsePage } from '../../extraction/dom/parse-page.js';
import { withPlainNotes } from '../../extraction/rendering/notes.js';
import { renderMarkdown } from '../../extraction/rendering/render-markdown.js';
import { renderText } from '../../extraction/rendering/render-text.js';
import { segmentsOf } from './segments.js';

type Page = Pick<Content, 'html' | 'url'>;

const treeOf = ({ html, url }: Page): PageElement =>
  withPlainNotes(parsePage(html).root, { baseUrl: url, pageUrl: url });

/** What there is to translate: a line for each segment, with markers in place of markup and code. */
export function textToTranslate(page: Page): string {
  return segmentsOf(treeOf(page))
    .map(({ text }) => text)
    .join('\n');
}

/** The page with the lines of `translation` in place of its own. They are escaped as any text of a page is. */
export function renderTranslated(page: Page & { markdown: string; translation: string }): {
  text: string;
  markdown: string;
} {
  const tree = treeOf(page);
  restoreFragments(tree, page);
  const lines = page.translation.split('\n');
  for (const [at, segment] of segmentsOf(tree).entries()) segment.replaceWith(lines[at] ?? segment.text);
  return { text: renderText(tree), markdown: renderMarkdown(tree, page.url) };
}

const FRAGMENT_IN_MARKDOWN = /\]\(<?[^\s#]+(#(?:\\.|[^\s)>\\])+)/g;

/**
 * The sanitiser renames the places that links within a page lead to, and the page's Markdown has their real names.
 * The two have their links in the same order.
 */
function restoreFragments(tree: PageElement, { url, markdown }: Page & { markdown: string }): void {
  const links = findAll(tree, ({ tag, attributes }) => tag === 'a' && attributes.href?.startsWith('#') === true);
  if (links.length === 0) return;
  const fragmentsIn = (text: string): string[] =>
    Array.from(text.matchAll(FRAGMENT_IN_MARKDOWN), ([, fragment = '']) => fragment.replace(/\\(.)/g, '$1'));
  const [renamed, real] = [fragmentsIn(renderMarkdown(tree, url)), fragmentsIn(markdown)];
  const names = new Map(renamed.length === real.length ? renamed.map((name, at) => [name, real[at]]) : []);
  for (const { attributes } of links) attributes.href = names.get(attributes.href ?? '') ?? url;
}
