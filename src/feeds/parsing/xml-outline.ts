import { cutOff, MAX_DEPTH, MAX_ITEMS, tooDeep, tooMany } from './limits.js';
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

const ROOT_OR_PAGE = tagPattern(String.raw`((?:[\w.-]+:)?(?:rss|feed|rdf))[\s/>]|/?(?:html|body)[\s>]|\?xml\s`);
const STRUCTURE = tagPattern(
  String.raw`(/?)((?:[\w.-]+:)?(item|entry|channel|rss|feed|rdf))(?:\s(?:"[^"<]*"|[^<>"]+(?![^<>"])|"(?![^"<]*")){0,999})?/?>`,
);

/** Looks past warnings and other junk for a feed's root, but not into a web page that only mentions one. */
export function findRoot(xml: string): FeedRoot | null {
  const scanner = new XmlScanner(xml);
  let inPage = false;
  let afterMarker = 0;
  for (let tag; (tag = scanner.nextTag(ROOT_OR_PAGE));) {
    const name = tag[1];
    if (name === undefined) {
      inPage = /^<(?:html|body)/i.test(tag[0]);
      afterMarker = scanner.position;
    } else if (!inPage || (tag.index - afterMarker < 10 && xml.slice(afterMarker, tag.index).trim() === '')) {
      return { name: name.toLowerCase(), start: tag.index };
    }
  }
  return null;
}

/** Cuts a feed into its items, so that known ones need no parsing and a broken one cannot harm the rest. */
export function outline(xml: string, root: FeedRoot): Outline {
  const prefix = root.name.slice(0, root.name.indexOf(':') + 1);
  const itemNames = new Set(['item', 'entry', 'rss:item', 'atom:entry', `${prefix}entry`]);
  const scanner = new XmlScanner(xml, root.start);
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
    } else if (name === root.name && (slash || (text.endsWith('/>') && tag.index === root.start))) {
      end = tag.index;
      if (open.length === 0) break;
    } else if (!slash && spans.length === 0 && containers.length < 2 && isContainer(tag.index, root, local)) {
      containers.push(text);
      cuts.push(span);
    }
  }
  if (end < 0 || (spans.at(-1)?.start ?? 0) > end) throw cutOff();

  // An item with no end tag stops where the next one starts.
  for (const index of open) {
    const stop = spans[index + 1]?.start ?? end;
    Object.assign(spans[index] ?? {}, { end: stop, next: stop });
  }
  return {
    containers,
    head: textBetween(xml, [...cuts, ...spans], root.start, end),
    items: spans.map((span) => xml.slice(span.start, span.end)),
  };
}

function isContainer(start: number, root: FeedRoot, localName: string): boolean {
  return start === root.start || localName.toLowerCase() === 'channel';
}

function closeItem(spans: Span[], index: number | undefined, endTag: Span): void {
  if (index === undefined) return;
  // What looked like items inside this one are its fields.
  const [item] = spans.splice(index);
  if (item) spans.push({ start: item.start, end: endTag.start, next: endTag.next });
}

function textBetween(xml: string, cuts: Span[], start: number, end: number): string {
  let text = '';
  let at = start;
  for (const cut of cuts) {
    text += xml.slice(at, cut.start);
    at = cut.next;
  }
  return text + xml.slice(at, end);
}
