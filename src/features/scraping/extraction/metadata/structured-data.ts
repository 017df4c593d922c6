import { tryParseJson } from '../../../../platform/primitives/json.js';
import { type Page, rawText } from '../../../../platform/html/tree.js';

/** A JSON-LD object; "Thing" is the root type of schema.org. */
export type Thing = Partial<Record<string, unknown>>;

/** A page's <meta> tags, JSON-LD and microdata. */
export interface StructuredData {
  /** The content of the first `<meta>` with each name, property or itemprop, by its lower-case name. */
  meta: Map<string, string>;
  /** The top-level things of its JSON-LD. */
  things: Thing[];
  /** Its Open Graph, JSON-LD and microdata types, in lower case. */
  types: string[];
}

export const isThing = (value: unknown): value is Thing => typeof value === 'object' && value !== null;

export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : [value]);

export const typesOf = (thing: Thing): string[] =>
  listOf(thing['@type']).flatMap((type) => (typeof type === 'string' ? [type.toLowerCase()] : []));

export const ARTICLE_TYPE = /article$|^blogposting$|^liveblogposting$|^report$/;

/** Invalid JSON-LD is common and is skipped: the page's <meta> tags usually hold the same facts. */
function readJsonLd(source: string): Thing[] {
  const roots = listOf(tryParseJson(source)).filter(isThing);
  return roots.flatMap((top) => listOf(top['@graph'] ?? top)).filter(isThing);
}

export function readStructuredData({ elements }: Page): StructuredData {
  const meta = new Map<string, string>();
  const things: Thing[] = [];
  const types: string[] = [];
  for (const element of elements) {
    const { name, property, itemprop, itemtype, content, type } = element.attributes;
    if (itemtype) types.push(itemtype.slice(itemtype.lastIndexOf('/') + 1).toLowerCase());
    if (element.tag === 'script' && type?.includes('ld+json')) {
      for (const thing of readJsonLd(rawText(element))) things.push(thing);
    }
    if (element.tag !== 'meta' || !content?.trim()) continue;
    for (const key of [name, property, itemprop, element.attributes['http-equiv']]) {
      if (key && !meta.has(key.toLowerCase())) meta.set(key.toLowerCase(), content);
    }
  }
  return { meta, things, types: types.concat(things.flatMap(typesOf), meta.get('og:type')?.toLowerCase() ?? []) };
}
