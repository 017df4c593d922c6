const names = <const Name extends string>(...list: Name[]): Name[] => list;

// Each list is in order of preference.
export const TITLES = names('title', 'dc:title', 'media:title', 'itunes:title');
export const BODIES = [
  ...names('content:encoded', 'encoded', 'xhtml:body', 'content', 'yandex:full-text', 'description', 'summary'),
  ...names('dc:description', 'itunes:summary', 'media:description', 'itunes:subtitle'),
];
export const DATES = [
  ...names('pubdate', 'published', 'issued', 'dcterms:issued', 'dc:date', 'date', 'dcterms:date', 'created'),
  ...names('dcterms:created', 'prism:publicationdate', 'updated', 'modified', 'dcterms:modified'),
];
export const AUTHORS = names('dc:creator', 'author', 'creator', 'dcterms:creator', 'itunes:author');
export const TAGS = names('category', 'dc:subject');
export const DESCRIPTIONS = names(
  'description',
  'subtitle',
  'tagline',
  'dc:description',
  'itunes:summary',
  'itunes:subtitle',
);
/** Small, square pictures come first. */
export const ICONS = names('icon', 'webfeeds:icon', 'image', 'itunes:image', 'logo');
/** The elements that Feedlog reads. */
export const FIELDS = [
  ...[...TITLES, ...BODIES, ...DATES, ...AUTHORS, ...TAGS, ...ICONS],
  ...names('subtitle', 'tagline', 'language', 'dc:language', 'url', 'comments', 'itunes:new-feed-url'),
  ...names('guid', 'id', 'link', 'feedburner:origlink', 'source', 'name', 'email', 'ttl', 'itunes:duration'),
  ...names('enclosure', 'enc:enclosure', 'media:group', 'media:content', 'media:thumbnail'),
];
export type Field = (typeof FIELDS)[number];

/**
 * The name that a field is parsed under. It differs from the real one, because under that rss-parser would convert
 * the field itself: it throws on a bad Atom date or link, and drops a title's type and all but the first of a list.
 */
export const keyOf = (field: string): Key => KEYS.get(field) ?? `field:${field}`;

type Key = `field:${string}`;

/** Made once, since a string that is built anew is slow as a property's name. */
const KEYS = new Map<string, Key>(FIELDS.map((field) => [field, `field:${field}`]));

type Attributes = Partial<Record<string, string>>;

/** An element as xml2js builds it: its text alone, or its text, its attributes and its children by name. */
export type XmlNode = string | { _?: string; $?: Attributes; [key: Key]: XmlNode[] | undefined };

export class XmlElement {
  /** By lower-case name. */
  readonly attributes: Attributes;
  readonly text: string;

  constructor(
    readonly name: string,
    private readonly node: XmlNode,
  ) {
    this.attributes = (typeof node === 'string' ? undefined : node.$) ?? {};
    this.text = (typeof node === 'string' ? node : (node._ ?? '')).trim();
  }

  children(name: Field): XmlElement[] {
    const nodes = typeof this.node === 'string' ? undefined : this.node[keyOf(name)];
    return nodes?.map((node) => new XmlElement(name, node)) ?? [];
  }

  /** The first value that `read` gives for a child, trying the names in order. */
  first<T>(fields: Field[], read: (child: XmlElement) => T | null): T | null {
    for (const name of fields) {
      for (const child of this.children(name)) {
        const value = read(child);
        if (value !== null) return value;
      }
    }
    return null;
  }
}

export function textOf(element: XmlElement): string | null {
  return element.text || null;
}
