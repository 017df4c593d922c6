import { decodeHTMLStrict } from 'entities';
import { escapeText } from '../../../../platform/html/characters.js';
import { readableLine } from '../../../../platform/html/text/readable-text.js';
import { sanitiseHtml } from '../../../../platform/html/sanitising/sanitise.js';
import { htmlLine, looksLikeHtml, oneLine, textOrHtmlLine, textToHtml } from '../fields.js';
import { MAX_BODY_LENGTH, MAX_LINE_LENGTH } from '../limits.js';
import type { XmlElement } from './element.js';
import { INLINE_MARKUP, STARTS_WITH_TAG } from './repair.js';
import { CDATA_END, CDATA_START, mapCdata } from './sections.js';

const TAG_PREFIX = /<(\/?)[\w.-]+:(?=[a-z])/gi;
const XHTML_WRAPPER = /^\s*<div(?:\s[^<>]*)?>([^]*)<\/div>\s*$/;
const HTML_BY_DEFAULT = new Set(['description', 'content:encoded', 'encoded', 'xhtml:body']);
const ESCAPED_TWICE = /^\s*&lt;(?:p|div|img|a|h\d)(?:\s|&gt;)/;

/** A title as plain text. */
export function titleOf(element: XmlElement, isAtom: boolean): string | null {
  const html = titleMarkupOf(element, isAtom);
  if (html !== undefined) return htmlLine(html);
  return typeOf(element) === 'text' || isAtom ? oneLine(contentOf(element)) : textOrHtmlLine(contentOf(element));
}

/** As `titleOf`, for a title whose meaning would go with its tags, as that of `10<sup>6</sup>` does. */
export function readableTitleOf(element: XmlElement, isAtom: boolean): string | undefined {
  const html = titleMarkupOf(element, isAtom);
  if (!html || html.length > MAX_LINE_LENGTH || !/<(?:su[bp]|math)\b/i.test(html)) return undefined;
  return oneLine(readableLine(sanitiseHtml(html, 'about:blank'))) ?? undefined;
}

/** Atom says whether a title holds markup; for RSS we go by its looks. */
function titleMarkupOf(element: XmlElement, isAtom: boolean): string | undefined {
  const type = typeOf(element);
  if (type === 'html' || INLINE_MARKUP in element.attributes) return bodyOf(element) ?? '';
  const content = contentOf(element);
  return type !== 'text' && !isAtom && looksLikeHtml(content) ? content : undefined;
}

/** A body as HTML, or null if it is empty or is not text. */
export function bodyOf(element: XmlElement): string | null {
  const type = typeOf(element);
  const body = type === 'binary' ? '' : contentOf(element).trim();
  if (body === '') return null;
  if (INLINE_MARKUP in element.attributes) return body;
  if (type === 'text') return textToHtml(body);
  if (ESCAPED_TWICE.test(body) && !body.includes('<')) return decodeHTMLStrict(body);
  const isHtml =
    type === 'html' || HTML_BY_DEFAULT.has(element.name) || STARTS_WITH_TAG.test(body) || looksLikeHtml(body);
  return isHtml ? body : textToHtml(decodeHTMLStrict(body));
}

function typeOf({ attributes }: XmlElement): 'text' | 'html' | 'binary' | undefined {
  const type = attributes.type?.toLowerCase();
  if (!type) return undefined;
  if (type.includes('html')) return 'html';
  return /^(?:image|audio|video|application)\//.test(type) ? 'binary' : 'text';
}

function contentOf({ text, attributes }: XmlElement): string {
  const content = text.slice(0, MAX_BODY_LENGTH).replace(/\r\n?/g, '\n');
  if (INLINE_MARKUP in attributes) return inlineHtml(content, attributes.type?.includes('xhtml') ?? false);
  if (attributes.mode === 'base64') return Buffer.from(content, 'base64').toString();
  const isWrappedTwice = content.startsWith(CDATA_START) && content.endsWith(CDATA_END);
  return isWrappedTwice ? content.slice(CDATA_START.length, -CDATA_END.length) : content;
}

function inlineHtml(xml: string, isXhtml: boolean): string {
  const html = mapCdata(xml, (markup) => markup.replace(TAG_PREFIX, '<$1'), isXhtml ? escapeText : String);
  // Atom's wrapping `div` is not part of the content.
  const inner = isXhtml ? XHTML_WRAPPER.exec(html)?.[1] : undefined;
  return inner === undefined || inner.includes('</div>') ? html : inner;
}
