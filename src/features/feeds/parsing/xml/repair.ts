import { decodeHTMLStrict } from 'entities';
import { escapeAttribute, escapeText } from '../../../../platform/html/characters.js';
import { looksLikeHtml } from '../fields.js';
import { checkMarkupCount, checkTagCount, MAX_DEPTH, MAX_ELEMENTS_IN_ITEM, tooDeep, tooManyInItem } from '../limits.js';
import type { NameOf } from './names.js';
import { CDATA_END, CDATA_START, findTags, mapCdata, SECTION } from './sections.js';

/** The attribute of a title or body whose unescaped markup was turned into text, exactly as it was written. */
export const INLINE_MARKUP = 'feedlog:inline';
export const STARTS_WITH_TAG = /^\s*<[a-z][\w:-]*[\s/>]/i;

const TEXT_FIELD_TAG =
  /<(\/?)((?:[\w.-]+:)?(?:title|description|content|encoded|summary|subtitle|body|full-text))(?:\s[^<>]*)?>/;
const NOT_TEXT_FIELDS = new Set(['media:content', 'rdf:description']);

// Lengths are bounded because the parser takes some 30 bytes of memory for each character of a tag.
const NAME = String.raw`[\w:.-]{0,200}`;
const VALUE = String.raw`"[^"<]{0,20000}"|'[^'<]{0,20000}'|[^\s<>"']{1,20000}`;
const ATTRIBUTES = String.raw`(?:(?:\s+|(?<=["']))[a-z_]${NAME}(?:\s*=\s*(?:${VALUE}))?){0,200}`;
const START_TAG = new RegExp(String.raw`^<[\w:.-]+(${ATTRIBUTES})\s*/?>`, 'i');
/** Out of place, these would end an item or the feed. The parser also reads all that follows `script` as a script. */
const RESERVED = String.raw`(?:rss|feed|rdf:rdf|channel|item|entry|script)(?![\w:.-])`;
const STRAY_BRACKET = new RegExp(String.raw`<(?!/?(?!${RESERVED})[a-z]${NAME}${ATTRIBUTES}\s*/?>)`, 'gi');
const NOT_XML_ENTITY = /&(?!(?:amp|lt|gt|quot|apos);)(?:#?\w{1,32};)?/g;
/** HTML lets some elements stay open, so those do not count towards the depth. */
const NESTING_TAG = /<(\/?)(?!(?:br|hr|img|p|li|dd|dt|td|tr)\b)[a-z][^<>]*>/;

/** Gives an item, from its start tag up to its end tag, as a whole element with this name. */
export function repairItem(name: string, xml: string, nameOf: NameOf): string {
  return `${repairStartTag(name, xml)}${repairContent(xml.replace(START_TAG, ''), nameOf)}</${name}>`;
}

/** Gives the tag that `xml` starts with under this name. Its attributes are dropped if they are malformed. */
export function repairStartTag(name: string, xml = ''): string {
  return `<${name}${repairEntities(START_TAG.exec(xml)?.[1] ?? '')}>`;
}

/** Rewrites what rss-parser would misread: unescaped HTML, stray `<` and `&`, and sections that are left open. */
export function repairContent(xml: string, nameOf: NameOf): string {
  checkMarkupCount(xml, 'item');
  checkNesting(xml);
  let repaired = '';
  let done = 0;
  for (const { startTag, endTag } of textFieldTags(xml)) {
    const { 0: tag, 2: name = '', index } = startTag;
    if (index < done || NOT_TEXT_FIELDS.has(nameOf(name))) continue;
    const content = xml.slice(index + tag.length, endTag.index);
    const isInline = isInlineMarkup(tag, content);
    if (isInline) checkTagCount(content);
    repaired += repairStructure(xml.slice(done, index) + (isInline ? `${tag.slice(0, -1)} ${INLINE_MARKUP}="">` : tag));
    // The parser reads a CDATA section many times as fast as escaped text.
    repaired += asCdata(isInline ? content : mapCdata(content, decodeHTMLStrict, String));
    done = endTag.index;
  }
  return repaired + repairStructure(xml.slice(done));
}

/** Pairs each start tag of a title or body with its end tag, or failing that with the next one of its name, in document order. */
function textFieldTags(xml: string): Record<'startTag' | 'endTag', RegExpExecArray>[] {
  const tags: RegExpExecArray[] = [];
  for (const tag of findTags(xml, TEXT_FIELD_TAG)) if (tags.push(tag) > 2 * MAX_ELEMENTS_IN_ITEM) throw tooManyInItem();
  const nextEndTags = new Map<string | undefined, RegExpExecArray>();
  const unpairedEndTags = new Map<string | undefined, RegExpExecArray[]>();
  const pairs = tags.reverse().flatMap((tag) => {
    const name = tag[2]?.toLowerCase();
    if (tag[1]) {
      nextEndTags.set(name, tag);
      if (!unpairedEndTags.get(name)?.push(tag)) unpairedEndTags.set(name, [tag]);
    }
    if (tag[1] || tag[0].endsWith('/>')) return [];
    const endTag = unpairedEndTags.get(name)?.pop() ?? nextEndTags.get(name);
    return endTag ? [{ startTag: tag, endTag }] : [];
  });
  return pairs.reverse();
}

function isInlineMarkup(startTag: string, content: string): boolean {
  // Some feeds call their content XHTML, and escape it all the same.
  const isXhtml = /\stype\s*=\s*["']?[^"'>]{0,20}xhtml/i.test(startTag) && !startTag.includes('base64');
  if (isXhtml) return !/^\s*(?:<!\[CDATA\[|&lt;)/.test(content);
  return STARTS_WITH_TAG.test(content) || (!/<!\[CDATA\[|&lt;/.test(content) && looksLikeHtml(content));
}

function repairStructure(xml: string): string {
  const withoutSections = xml.replace(SECTION, (section) =>
    section.startsWith(CDATA_START) ? escapeText(section.slice(CDATA_START.length).replace(/\]\]>$/, '')) : '',
  );
  return repairEntities(withoutSections).replace(STRAY_BRACKET, '&lt;');
}

/** Escapes a bare `&`, and decodes the entities of HTML, of which the parser knows only some. */
function repairEntities(xml: string): string {
  return xml.replace(NOT_XML_ENTITY, (entity) => escapeAttribute(decodeHTMLStrict(entity)).replace("'", '&apos;'));
}

function asCdata(text: string): string {
  return CDATA_START + text.replaceAll(CDATA_END, `]]${CDATA_END}${CDATA_START}>`) + CDATA_END;
}

/** The item or channel whose content this is counts as the first level. */
function checkNesting(xml: string): void {
  if (xml.length < MAX_DEPTH * '<a>'.length) return;
  let depth = 1;
  for (const [tag, isEndTag] of findTags(xml, NESTING_TAG)) {
    if (isEndTag) depth = Math.max(1, depth - 1);
    else if (!tag.endsWith('/>') && ++depth > MAX_DEPTH) throw tooDeep();
  }
}
