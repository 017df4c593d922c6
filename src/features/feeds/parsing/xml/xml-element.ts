import { MAX_BODY_LENGTH } from '../limits.js';
import { PROSE_MARK } from './xml-repair.js';

type Attributes = Partial<Record<string, string>>;

/** An element as xml2js builds it: its text alone, or its text, its attributes and its children by name. */
export type Node = string | ({ _?: string; $?: Attributes } & Partial<Record<`${string}.${string}`, Node[]>>);

/** An element's name as `NameOf` gives it. */
export type Name = `${string}.${string}`;

export class XmlElement {
  /** By lower-case name. */
  readonly attributes: Attributes;
  readonly text: string;
  /** The content of a title or a body, as written. */
  readonly prose: string | undefined;
  /** Whether `prose` is only the start of it. */
  readonly isCut: boolean;

  constructor(
    readonly name: Name,
    private readonly node: Node,
    private readonly proseOfItem: string[],
  ) {
    this.attributes = (typeof node === 'string' ? undefined : node.$) ?? {};
    this.text = (typeof node === 'string' ? node : (node._ ?? '')).trim();
    const prose = this.text.startsWith(PROSE_MARK) ? proseOfItem[Number(this.text.slice(1))] : undefined;
    this.prose = prose?.slice(0, MAX_BODY_LENGTH);
    this.isCut = this.prose?.length !== prose?.length;
  }

  children(name: Name): XmlElement[] {
    const nodes = typeof this.node === 'string' ? undefined : this.node[name];
    return nodes?.map((node) => new XmlElement(name, node, this.proseOfItem)) ?? [];
  }

  /** The first value that `read` gives for a child, trying the names in order. */
  first<T>(names: Name[], read: (child: XmlElement) => T | null): T | null {
    for (const name of names) {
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
