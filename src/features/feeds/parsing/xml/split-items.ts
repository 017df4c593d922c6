import { cutOff, MAX_DEPTH, MAX_ITEMS, tooDeep, tooMany } from '../limits.js';
import { findTags } from './sections.js';

export interface FeedRoot {
  name: string;
  /** Where its start tag begins. */
  start: number;
}

export interface SplitFeed {
  /** The start tags of the root and the channel, outermost first. */
  startTags: string[];
  /** All that the feed holds outside its items. */
  header: string;
  /** Each item from its start tag up to its end tag. Stored identities hold a hash of exactly this text. */
  items: string[];
}

interface Span {
  start: number;
  contentEnd: number;
  end: number;
}

const ROOT_OR_PAGE_TAG =
  /<(?:((?:[\w.-]+:)?(?:rss|feed|rdf))[\s/>]|(!doctype\s+html|\/?html|body)(?:\s[^<>]*)?>|\?xml[^<>]*>)/;
const STRUCTURE_TAG = /<(\/?)((?:[\w.-]+:)?(?:item|entry|channel|rss|feed|rdf))(?:\s[^<>]*|\/)?>/;

/**
 * Looks past warnings and other junk for a feed's root. Once a web page has begun, the root must come straight
 * after `<body>`, `</html>` or an XML declaration: elsewhere the page only quotes it.
 */
export function findRoot(xml: string): FeedRoot | null {
  let inPage = false;
  let previousEnd = 0;
  for (const { 0: tag, 1: name, 2: pageTag, index } of findTags(xml, ROOT_OR_PAGE_TAG)) {
    if (name && (!inPage || xml.slice(previousEnd, index).trim() === ''))
      return { name: name.toLowerCase(), start: index };
    inPage ||= pageTag !== undefined;
    previousEnd = index + tag.length;
  }
  return null;
}

/** Finds the items of a feed, so that unchanged ones can be dropped before parsing, and a broken one harms no other. */
export function splitItems(xml: string, rootName: string): SplitFeed {
  const prefix = rootName.slice(0, rootName.indexOf(':') + 1);
  const itemNames = new Set(['item', 'entry', 'rss:item', 'atom:entry', `${prefix}entry`]);
  const startTags: Span[] = [];
  const items: Span[] = [];
  const openItems: number[] = [];
  let rootEnd = -1;

  for (const { 0: tag, 1: isEndTag, 2: written = '', index } of findTags(xml, STRUCTURE_TAG)) {
    const name = written.toLowerCase();
    const span = { start: index, contentEnd: -1, end: index + tag.length };
    if (itemNames.has(name) && isEndTag) {
      // What looked like items inside this one are its fields.
      const [item] = items.splice(openItems.pop() ?? items.length);
      if (item) items.push({ ...span, start: item.start, contentEnd: index });
    } else if (itemNames.has(name)) {
      if (!tag.endsWith('/>')) openItems.push(items.push(span) - 1);
      if (openItems.length > MAX_DEPTH) throw tooDeep();
      if (items.length > MAX_ITEMS) throw tooMany(MAX_ITEMS, 'items');
    } else if (name === rootName && (isEndTag || (tag.endsWith('/>') && index === 0))) {
      rootEnd = index;
      if (openItems.length === 0) break;
    } else if (!isEndTag && items.length === 0 && startTags.length < 2 && (index === 0 || name.endsWith('channel'))) {
      startTags.push(span);
    }
  }
  const last = items.at(-1);
  if (rootEnd < (last?.start ?? 0)) throw cutOff();
  // The root's end tag in the middle of an unfinished item is that item's text.
  if (last?.contentEnd === -1 && !/^[^>]*>\s*$/.test(xml.slice(rootEnd))) throw cutOff();

  // An item with no end tag stops where the next one starts.
  for (const [index, item] of items.entries()) {
    if (item.contentEnd < 0) item.contentEnd = item.end = items[index + 1]?.start ?? rootEnd;
  }
  const cuts = [...startTags, ...items];
  return {
    startTags: startTags.map(({ start, end }) => xml.slice(start, end)),
    header: [...cuts, { start: rootEnd }].map(({ start }, index) => xml.slice(cuts[index - 1]?.end, start)).join(''),
    items: items.map(({ start, contentEnd }) => xml.slice(start, contentEnd)),
  };
}
