import Parser from 'rss-parser';
import { MAX_NODES, MAX_NODES_IN_ITEM, MAX_STRUCTURE, tooMany } from '../limits.js';
import { type Node, XmlElement } from './xml-element.js';
import type { NameOf } from './xml-names.js';
import { repair } from './xml-repair.js';

const FRAME = new Map([
  ['RSS', 'rss'],
  ['CHANNEL', 'channel'],
  ['ITEM', 'item'],
]);
const FIELDS = 'feed.x';
const START_TAG = /^<[^\s>]+/;
const BATCH_LENGTH = 64_000;

/**
 * Parses the parts of one feed with rss-parser. Each part, in any format, is handed over as one custom field of an
 * RSS item, so that the library's own field code never runs: it throws on a bad date, and reorders XHTML.
 */
export class XmlReader {
  private nodes = 0;
  private length = 0;

  constructor(private readonly nameOf: NameOf) {}

  /**
   * Each part starts with its start tag, and needs no end tag.
   * They are parsed a batch at a time, so that a large feed's tree is never in memory whole.
   */
  async read<T>(parts: string[], convert: (element: XmlElement) => T): Promise<T[]> {
    const results: T[] = [];
    let proseOfItems: string[][] = [];
    let items = '';
    for (const [index, part] of parts.entries()) {
      const { xml, prose } = repair(part.replace(START_TAG, '<x'), this.nameOf);
      proseOfItems.push(prose);
      // A start tag that was too broken to keep is replaced by a bare one.
      items += `<item>${xml.startsWith('<x') ? '' : '<x>'}${xml}</item>`;
      if (items.length < BATCH_LENGTH && index < parts.length - 1) continue;

      const nodes = await this.parse(items);
      results.push(...proseOfItems.map((ofItem, at) => convert(new XmlElement(FIELDS, nodes[at] ?? '', ofItem))));
      proseOfItems = [];
      items = '';
    }
    return results;
  }

  /** A parser serves once: xml2js carries state from one document into the next. */
  private async parse(items: string): Promise<(Node | undefined)[]> {
    this.length += items.length;
    if (this.length > MAX_STRUCTURE) throw tooMany(MAX_STRUCTURE, 'characters outside its titles and bodies');
    const limit = this.nodes + MAX_NODES_IN_ITEM;
    const rename = (name: string): string => {
      if (++this.nodes > limit) throw tooMany(MAX_NODES_IN_ITEM, 'elements in one item, or outside its items');
      if (this.nodes > MAX_NODES) throw tooMany(MAX_NODES, 'elements');
      return FRAME.get(name) ?? this.nameOf(name);
    };
    const parser = new Parser<object, { fields?: Node[] }>({
      defaultRSS: 2,
      customFields: { item: [[FIELDS, 'fields', { keepArray: true }]] },
      xml2js: {
        strict: false,
        tagNameProcessors: [rename],
        attrNameProcessors: [(name: string): string => name.toLowerCase()],
      },
    });
    const feed = await parser.parseString(`<rss><channel>${items}</channel></rss>`);
    return feed.items.map(({ fields }) => fields?.[0]);
  }
}
