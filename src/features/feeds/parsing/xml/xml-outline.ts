import { cutOff, MAX_DEPTH, MAX_ITEMS, tooDeep, tooMany } from '../limits.js';
import { tagPattern, XmlScanner } from './xml-scanner.js';

export interface FeedRoot {
  name: string;
  /** Where its start tag begins. */
  start: number;
}

export interface Outline {
  /** The start tags of the root and the channel, outermost first. */
  containers: string[];
  /** All that the feed holds outside its items. */
  head: string;
  /** Each item from its start tag up to its end tag. */
  items: string[];
}

interface Span {
  start: number;
  /** Where its content ends, and where the feed goes on. */
  end: number;
  next: number;
}

const ROOT_OR_MARKER = tagPattern(
  String.raw`((?:[\w.-]+:)?(?:rss|feed|rdf))[\s/>]|(!doctype\s+html|/?html|body)(?:\s[^<>]*)?>|\?xml[^<>]*>`,
);
const STRUCTURE = tagPattern(String.raw`(/?)((?:[\w.-]+:)?(item|entry|channel|rss|feed|rdf))(?:\s[^<>]*|/)?>`);

/**
 * Looks past warnings and other junk for a feed's root. Once a web page has begun, the root must come straight
 * after `<body>`, `</html>` or an XML declaration: elsewhere the page only quotes it.
 */
export function findRoot(xml: string): FeedRoot | null {
  const scanner = new XmlScanner(xml);
  let inPage = false;
  let previousEnd = 0;
  for (let tag; (tag = scanner.nextTag(ROOT_OR_MARKER));) {
    const [, name, page] = tag;
    if (name !== undefined && (!inPage || xml.slice(previousEnd, tag.index).trim() === '')) {
      return { name: name.toLowerCase(), start: tag.index };
    }
    inPage ||= page !== undefined;
    previousEnd = scanner.position;
  }
  return null;
}

/** Cuts a feed, from its root on, into items: known ones then need no parsing, and a broken one harms no other. */
export function outline(xml: string, rootName: string): Outline {
  const prefix = rootName.slice(0, rootName.indexOf(':') + 1);
  const itemNames = new Set(['item', 'entry', 'rss:item', 'atom:entry', `${prefix}entry`]);
  const scanner = new XmlScanner(xml);
  const containers: string[] = [];
  const spans: Span[] = [];
  const open: number[] = [];
  const cuts: Span[] = [];
  let end = -1;

  for (let tag; (tag = scanner.nextTag(STRUCTURE));) {
    const [text, slash, written = '', local = ''] = tag;
    const name = written.toLowerCase();
    const span = { start: tag.index, end: -1, next: scanner.position };
    if (itemNames.has(name)) {
      if (slash) closeItem(spans, open.pop(), span);
      else if (!text.endsWith('/>')) open.push(spans.push(span) - 1);
      if (open.length > MAX_DEPTH) throw tooDeep();
      if (spans.length > MAX_ITEMS) throw tooMany(MAX_ITEMS, 'items');
    } else if (name === rootName && (slash || (text.endsWith('/>') && tag.index === 0))) {
      end = tag.index;
      if (open.length === 0) break;
    } else if (!slash && spans.length === 0 && containers.length < 2 && (tag.index === 0 || /channel/i.test(local))) {
      containers.push(text);
      cuts.push(span);
    }
  }
  const last = spans.at(-1);
  if (end < 0 || (last?.start ?? 0) > end) throw cutOff();
  // An end tag in the middle of an unfinished item is that item's text.
  if (last?.end === -1 && !/^[^>]*>\s*$/.test(xml.slice(end))) throw cutOff();

  // An item with no end tag stops where the next one starts.
  for (const index of open) {
    const stop = spans[index + 1]?.start ?? end;
    Object.assign(spans[index] ?? {}, { end: stop, next: stop });
  }
  return {
    containers,
    head: textBetween(xml, [...cuts, ...spans], end),
    items: spans.map((span) => xml.slice(span.start, span.end)),
  };
}

function closeItem(spans: Span[], index: number | undefined, endTag: Span): void {
  if (index === undefined) return;
  // What looked like items inside this one are its fields.
  const [item] = spans.splice(index);
  if (item) spans.push({ start: item.start, end: endTag.start, next: endTag.next });
}

function textBetween(xml: string, cuts: Span[], end: number): string {
  let text = '';
  let at = 0;
  for (const cut of cuts) {
    text += xml.slice(at, cut.start);
    at = cut.next;
  }
  return text + xml.slice(at, end);
}
