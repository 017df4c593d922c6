import { decodeHTMLStrict } from 'entities';
import { escapeText } from '../../../../platform/html/characters.js';
import { htmlToText } from '../../../../platform/html/plain-text.js';
import { looksLikeHtml, looseLine, oneLine, textToHtml } from '../fields.js';
import type { XmlElement } from './xml-element.js';
import { checkNesting } from './xml-repair.js';
import { CDATA_END, CDATA_START } from './xml-scanner.js';

const STARTS_WITH_TAG = /^\s*<[a-z][\w:-]*[\s/>]/i;
const IS_ESCAPED = /<!\[CDATA\[|&lt;/;
const TAG_PREFIX = /<(\/?)[\w.-]+:(?=[a-z])/gi;
const XHTML_WRAPPER = /^\s*<div(?:\s[^<>]*)?>([^]*)<\/div>\s*$/;
const HTML_BY_DEFAULT = new Set(['feed.description', 'content.encoded', 'feed.encoded', 'xhtml.body']);
const ESCAPED_TWICE = /^\s*&lt;(?:p|div|img|a|h\d)(?:\s|&gt;)/;

/** A title as plain text. Atom says whether it holds markup; for RSS we go by its looks. */
export function titleOf(element: XmlElement, isAtom: boolean): string | null {
  const type = typeOf(element);
  const isMarkup = type === 'html' || type === 'xhtml' || hasInlineMarkup(element);
  if (isMarkup) return oneLine(htmlToText(bodyOf(element) ?? ''));
  return type === 'text' || isAtom ? oneLine(decoded(element)) : looseLine(decoded(element));
}

/** A body as HTML, or null if it is empty or is not text. */
export function bodyOf(element: XmlElement): string | null {
  const type = typeOf(element);
  if (type === 'binary') return null;
  const isInline = type === 'xhtml' || hasInlineMarkup(element);
  const body = (isInline ? inlineMarkup(element) : decoded(element)).trim();
  if (body === '') return null;
  if (isInline) return body;
  if (type === 'text') return textToHtml(body);
  if (ESCAPED_TWICE.test(body) && !body.includes('<')) return decodeHTMLStrict(body);
  const isHtml =
    type === 'html' || HTML_BY_DEFAULT.has(element.name) || STARTS_WITH_TAG.test(body) || looksLikeHtml(body);
  return isHtml ? body : textToHtml(decodeHTMLStrict(body));
}

function typeOf({ attributes, prose = '' }: XmlElement): 'text' | 'html' | 'xhtml' | 'binary' | undefined {
  const type = attributes.type?.trim().toLowerCase();
  if (!type) return undefined;
  // Some feeds call it XHTML and escape it all the same.
  if (type.includes('xhtml'))
    return /^\s*(?:<!\[CDATA\[|&lt;)/.test(prose) || attributes.mode === 'base64' ? 'html' : 'xhtml';
  if (type.includes('html')) return 'html';
  return /^(?:image|audio|video|application)\//.test(type) ? 'binary' : 'text';
}

function hasInlineMarkup({ prose = '' }: XmlElement): boolean {
  return STARTS_WITH_TAG.test(prose) || (!IS_ESCAPED.test(prose) && looksLikeHtml(prose));
}

function inlineMarkup({ prose, text, attributes }: XmlElement): string {
  if (prose === undefined) return escapeText(text);
  checkNesting(prose);
  const isXhtml = attributes.type?.includes('xhtml') ?? false;
  const markup = joinSections(prose, (outside) => outside.replace(TAG_PREFIX, '<$1'), isXhtml ? escapeText : same);
  // Atom's wrapping `div` is not part of the content.
  const inner = isXhtml ? XHTML_WRAPPER.exec(markup)?.[1] : undefined;
  return inner === undefined || inner.includes('</div>') ? markup : inner;
}

function decoded({ prose, text, attributes }: XmlElement): string {
  const value = prose === undefined ? text : joinSections(prose, decodeHTMLStrict, same);
  if (attributes.mode === 'base64') return Buffer.from(value, 'base64').toString();
  const isWrappedTwice = value.startsWith(CDATA_START) && value.endsWith(CDATA_END);
  return isWrappedTwice ? value.slice(CDATA_START.length, -CDATA_END.length) : value;
}

function joinSections(xml: string, outside: (text: string) => string, inside: (text: string) => string): string {
  let joined = '';
  let at = 0;
  for (let start; (start = xml.indexOf(CDATA_START, at)) >= 0;) {
    const end = xml.indexOf(CDATA_END, start);
    joined += outside(xml.slice(at, start)) + inside(xml.slice(start + CDATA_START.length, end < 0 ? undefined : end));
    at = end < 0 ? xml.length : end + CDATA_END.length;
  }
  joined += outside(xml.slice(at));
  return joined.includes('\r') ? joined.replace(/\r\n?/g, '\n') : joined;
}

function same(text: string): string {
  return text;
}
