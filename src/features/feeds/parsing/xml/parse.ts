import Parser from 'rss-parser';
import { MAX_ELEMENTS_IN_ITEM, MAX_NODES, tooMany, tooManyInItem } from '../limits.js';
import { FIELDS, keyOf, XmlElement, type XmlNode } from './element.js';
import type { NameOf } from './names.js';
import { repairContent, repairItem, repairStartTag } from './repair.js';
import type { SplitFeed } from './split-items.js';

export type Format = 'rss' | 'rdf' | 'atom';

/** The elements that rss-parser finds its way by. Its lenient mode reports their names in upper case. */
const STRUCTURE = new Map(
  ['rss', 'rdf:RDF', 'feed', 'channel', 'item', 'entry'].map((name) => [name.toUpperCase(), name]),
);
const CUSTOM_FIELDS = ['$', ...FIELDS.map(keyOf)].map((key) => [key, key, { keepArray: true }]);

/** Has rss-parser read a feed, once it is repaired. Gives one element for each of `feed.items`. */
export async function parseFeed(
  feed: SplitFeed,
  format: Format,
  nameOf: NameOf,
): Promise<{ channel: XmlElement; items: XmlElement[] }> {
  let nodes = 0;
  let elementsInItem = 0;
  const count = (name: string): string => {
    if (++nodes > MAX_NODES) throw tooMany(MAX_NODES, 'elements and attributes');
    return name;
  };
  const rename = (name: string): string => {
    elementsInItem = STRUCTURE.has(name) ? 0 : elementsInItem + 1;
    if (elementsInItem > MAX_ELEMENTS_IN_ITEM) throw tooManyInItem();
    return STRUCTURE.get(name) ?? keyOf(nameOf(name));
  };
  const parser = new Parser<Exclude<XmlNode, string>, Exclude<XmlNode, string>>({
    defaultRSS: 2,
    // rss-parser's types allow options only on an item's fields, though its code takes them on a feed's too.
    customFields: { feed: CUSTOM_FIELDS as never, item: CUSTOM_FIELDS as never },
    xml2js: {
      strict: false,
      emptyTag: () => ({}),
      tagNameProcessors: [count, rename],
      attrNameProcessors: [count, (name: string): string => name.toLowerCase()],
      // Trimming also joins a value, which the parser builds a character at a time, into one compact string.
      attrValueProcessors: [(value: string): string => value.trim()],
    },
  });
  const parsed = await parser.parseString(repairedDocument(feed, format, nameOf));
  return {
    channel: new XmlElement('channel', parsed),
    items: parsed.items.map((item) => new XmlElement('item', item)),
  };
}

/** Items go where their format has them, and before the header, so that a tag left open there cannot swallow them. */
function repairedDocument(
  { startTags: [root, channel], header, items }: SplitFeed,
  format: Format,
  nameOf: NameOf,
): string {
  const itemsXml = items.map((item) => repairItem(format === 'atom' ? 'entry' : 'item', item, nameOf)).join('');
  const headerXml = repairContent(header, nameOf);
  if (format === 'atom') return `${repairStartTag('feed', root)}${itemsXml}${headerXml}</feed>`;
  const channelTag = repairStartTag('channel', channel);
  return format === 'rdf'
    ? `${repairStartTag('rdf:RDF', root)}${itemsXml}${channelTag}${headerXml}</channel></rdf:RDF>`
    : `${repairStartTag('rss', root)}${channelTag}${itemsXml}${headerXml}</channel></rss>`;
}
