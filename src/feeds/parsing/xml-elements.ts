import Parser from 'rss-parser';
import { MAX_NODES, MAX_NODES_IN_ITEM, tooMany } from './limits.js';
import type { NameOf } from './xml-names.js';
import { PROSE_MARK, repair, type Repaired } from './xml-repair.js';

export interface XmlElement {
  /** As `NameOf` gives it. */
  name: string;
  /** By lower-case name. */
  attributes: Partial<Record<string, string>>;
  text: string;
  /** The content of a title or a body, as written. */
  prose: string | undefined;
  children: XmlElement[];
}

/** An element as xml2js builds it. */
interface Node {
  '#name'?: string;
  _?: string;
  $?: XmlElement['attributes'];
  $$?: Node[];
}

const FRAME: Partial<Record<string, string>> = { RSS: 'rss', CHANNEL: 'channel', ITEM: 'item' };
// rss-parser's types have no way to ask for a feed's field as an array.
const KEEP_CHILDREN = [['$$', '$$', { keepArray: true }]] as unknown as '$$'[];
const BATCH_LENGTH = 64_000;
const START_TAG = /^<[^\s>]+([^>]*)>/;

/**
 * Parses the parts of one feed with rss-parser. Every format is handed over in the frame of RSS 2.0, and with
 * names that its own field code does not know, for that code throws on a bad date and reorders XHTML.
 */
export class ElementReader {
  private nodes = 0;

  constructor(private readonly nameOf: NameOf) {}

  async head(source: string): Promise<XmlElement> {
    const { xml, prose } = repair(source, this.nameOf);
    return toElement(await this.parse(xml), prose);
  }

  /** Parses a batch at a time, so that a large feed's tree is never in memory whole. */
  async items<T>(sources: string[], read: (item: XmlElement) => T): Promise<T[]> {
    const items: T[] = [];
    let batch: Repaired[] = [];
    let xml = '';
    for (const [index, source] of sources.entries()) {
      const item = repair(
        source.replace(START_TAG, (_, attributes: string) => (attributes ? `<fields${attributes}>` : '')),
        this.nameOf,
      );
      batch.push(item);
      xml += `<item>${item.xml}</item>`;
      if (xml.length < BATCH_LENGTH && index < sources.length - 1) continue;
      const parsed = await this.parse(xml);
      items.push(...batch.map(({ prose }, at) => read(toElement(fieldsOf(parsed.items[at]), prose))));
      batch = [];
      xml = '';
    }
    return items;
  }

  /** A parser serves once: xml2js keeps state from one document into the next. */
  private parse(channel: string): Promise<Node & { items: Node[] }> {
    const limit = this.nodes + MAX_NODES_IN_ITEM;
    const rename = (name: string): string => {
      if (++this.nodes > limit) throw tooMany(MAX_NODES_IN_ITEM, 'elements in one item, or outside its items');
      if (this.nodes > MAX_NODES) throw tooMany(MAX_NODES, 'elements');
      return FRAME[name] ?? this.nameOf(name);
    };
    const parser = new Parser<Node, Node>({
      defaultRSS: 2,
      customFields: { feed: KEEP_CHILDREN, item: KEEP_CHILDREN },
      xml2js: {
        strict: false,
        explicitChildren: true,
        preserveChildrenOrder: true,
        tagNameProcessors: [rename],
        attrNameProcessors: [(name: string): string => name.toLowerCase()],
      },
    });
    return parser.parseString(`<rss><channel>${channel}</channel></rss>`);
  }
}

/** An item's attributes travel on an inner element, so that a fault in them cannot break the frame. */
function fieldsOf(item: Node = {}): Node {
  const first = item.$$?.[0];
  return first?.['#name'] === 'feed.fields' ? first : item;
}

function toElement(node: Node, prose: string[]): XmlElement {
  const text = node._?.trim() ?? '';
  return {
    name: node['#name'] ?? '',
    attributes: node.$ ?? {},
    text,
    prose: text.startsWith(PROSE_MARK) ? prose[Number(text.slice(1))] : undefined,
    children: node.$$?.map((child) => toElement(child, prose)) ?? [],
  };
}

export function childrenNamed(parent: XmlElement, name: string): XmlElement[] {
  return parent.children.filter((child) => child.name === name);
}

/** The first value that `read` gives for a child, trying the names in order. */
export function firstOf<T>(parent: XmlElement, names: string[], read: (child: XmlElement) => T | null): T | null {
  for (const name of names) {
    for (const child of parent.children) {
      const value = child.name === name ? read(child) : null;
      if (value !== null) return value;
    }
  }
  return null;
}

export function textOf(element: XmlElement): string | null {
  return element.text || null;
}
