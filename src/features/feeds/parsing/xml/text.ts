import { decodeHTMLStrict } from 'entities';
import { escapeText } from '../../../../platform/html/characters.js';
import { htmlLine, looksLikeHtml, oneLine, textOrHtmlLine, textToHtml } from '../fields.js';
import { MAX_BODY_LENGTH } from '../limits.js';
import type { XmlElement } from './element.js';
import { INLINE_MARKUP, STARTS_WITH_TAG } from './repair.js';
import { CDATA_END, CDATA_START, mapCdata } from './sections.js';

const TAG_PREFIX = /<(\/?)[\w.-]+:(?=[a-z])/gi;
const XHTML_WRAPPER = /^\s*<div(?:\s[^<>]*)?>([^]*)<\/div>\s*$/;
const HTML_BY_DEFAULT = new Set(['description', 'content:encoded', 'encoded', 'xhtml:body']);
const ESCAPED_TWICE = /^\s*&lt;(?:p|div|img|a|h\d)(?:\s|&gt;)/;

/** A title as plain text. Atom says whether it holds markup; for RSS we go by its looks. */
export function titleOf(element: XmlElement, isAtom: boolean): string | null {
  const type = typeOf(element);
  if (type === 'html' || INLINE_MARKUP in element.attributes) return htmlLine(bodyOf(element) ?? '');
  return type === 'text' || isAtom ? oneLine(contentOf(element)) : textOrHtmlLine(contentOf(element));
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
