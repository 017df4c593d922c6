import { decodeHTMLStrict } from 'entities';
import { escapeAttribute, escapeText } from '../../../../platform/html/characters.js';
import { MAX_DEPTH, MAX_ITEM_STRUCTURE, tooDeep } from '../limits.js';
import type { NameOf } from './xml-names.js';
import { CDATA_END, COMMENT_START, isSection, tagPattern, XmlScanner } from './xml-scanner.js';

export interface Repaired {
  /** XML that the parser cannot lose its place in. A prose element holds `PROSE_MARK` and an index into `prose`. */
  xml: string;
  /** The content of titles and bodies, as written. */
  prose: string[];
}

/** XML allows no such character, so no real text starts with it. */
export const PROSE_MARK = '\uffff';

const PROSE_NAMES = String.raw`(?:[\w.-]+:)?(?:title|description|content|encoded|summary|subtitle|body|full-text)`;
const PROSE_START = tagPattern(String.raw`(${PROSE_NAMES})(?:\s[^<>]*)?>`);
const PROSE_END = tagPattern(String.raw`/(${PROSE_NAMES})\s*>`);
const NOT_PROSE = new Set(['media.content', 'rdf.description']);

const ATTRIBUTE = String.raw`(?:\s+|(?<=["']))[a-z_][\w:.-]*(?:\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s<>"']+))?`;
// The parser must meet these only where we put them, and it has a mode for `script` that never ends.
const RESERVED = String.raw`(?:rss|channel|item|script)(?![\w:.-])`;
const STRAY_BRACKET = new RegExp(String.raw`<(?!/?(?!${RESERVED})[a-z][\w:.-]*(?:${ATTRIBUTE}){0,200}\s*/?>)`, 'gi');
const BARE_AMPERSAND = /&(?!#?\w{1,32};)/g;
const OTHER_ENTITY = /&(?!(?:amp|lt|gt|quot|apos);)#?\w+;/g;
const NESTING = /<(\/?)(?!(?:br|hr|img|p|li|dd|dt|td|tr)\b)[a-z][^<>]*>/gi;

/**
 * Readies one item for the parser. Prose is set aside: it is most of a feed's size, the parser reads it one
 * character at a time, and it is where unescaped HTML turns up.
 */
export function repair(xml: string, nameOf: NameOf): Repaired {
  const scanner = new XmlScanner(xml);
  const prose: string[] = [];
  let rest = '';
  let copied = 0;
  let unclosed = 0;
  for (let match; rest.length < MAX_ITEM_STRUCTURE && (match = scanner.next(PROSE_START));) {
    const [tag, name = ''] = match;
    const inside = match.index + tag.length;
    let replacement = '';
    if (isSection(match)) {
      if (tag !== COMMENT_START)
        replacement = escapeText(xml.slice(inside, scanner.position - CDATA_END.length).slice(0, MAX_ITEM_STRUCTURE));
    } else {
      // Each element that is never closed costs a search to the end, so only a few are looked into.
      if (tag.endsWith('/>') || NOT_PROSE.has(nameOf(name)) || unclosed > 8) continue;
      const end = findEndTag(scanner, name);
      if (end < 0) {
        unclosed++;
        scanner.position = inside;
        continue;
      }
      replacement = `${tag}${PROSE_MARK}${prose.push(xml.slice(inside, end)) - 1}</${name}>`;
    }
    rest += xml.slice(copied, match.index) + replacement;
    copied = scanner.position;
  }
  rest = (rest + xml.slice(copied)).slice(0, MAX_ITEM_STRUCTURE);
  checkNesting(rest);
  return { xml: escapeStrays(rest), prose };
}

/** Unescaped HTML leaves some elements open by right, so those do not count. */
export function checkNesting(xml: string): void {
  if (xml.length < MAX_DEPTH * '<a>'.length) return;
  let depth = 0;
  for (const [tag, slash] of xml.matchAll(NESTING)) {
    if (slash) depth = Math.max(0, depth - 1);
    else if (!tag.endsWith('/>') && ++depth > MAX_DEPTH) throw tooDeep();
  }
}

function findEndTag(scanner: XmlScanner, name: string): number {
  for (let tag; (tag = scanner.nextTag(PROSE_END));) {
    if (tag[1]?.toLowerCase() === name.toLowerCase()) return tag.index;
  }
  return -1;
}

function escapeStrays(xml: string): string {
  return xml
    .replace(BARE_AMPERSAND, '&amp;')
    .replace(OTHER_ENTITY, (entity) => escapeAttribute(decodeHTMLStrict(entity)).replace("'", '&apos;'))
    .replace(STRAY_BRACKET, '&lt;');
}
