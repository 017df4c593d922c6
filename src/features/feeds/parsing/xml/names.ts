/** Gives an element's name in lower case, with the usual prefix of its namespace. RSS and Atom elements have none. */
export type NameOf = (written: string) => string;

const USUAL_PREFIXES: [RegExp, string][] = [
  [/w3\.org\/2005\/atom|purl\.org\/atom\/ns|purl\.org\/rss\/1\.0\/?$/i, ''],
  [/purl\.org\/dc\/elements/i, 'dc:'],
  [/purl\.org\/dc\/terms/i, 'dcterms:'],
  [/purl\.org\/rss\/1\.0\/modules\/content/i, 'content:'],
  [/search\.yahoo\.com\/mrss|rssboard\.org\/media-rss/i, 'media:'],
  [/itunes\.com\/dtds\/podcast/i, 'itunes:'],
  [/w3\.org\/1999\/xhtml/i, 'xhtml:'],
  [/rssnamespace\.org\/feedburner/i, 'feedburner:'],
];
const DECLARATION = /xmlns:([\w.-]+)\s*=\s*["']([^"'<>]{0,200})["']/g;

/** A prefix means what the document first binds it to. One that is never bound means what it usually does. */
export function namesIn(xml: string): NameOf {
  const prefixes = new Map<string, string | undefined>([['atom:', '']]);
  for (const [, written = '', uri = ''] of xml.matchAll(DECLARATION)) {
    const prefix = `${written.toLowerCase()}:`;
    prefixes.set(prefix, prefixes.get(prefix) ?? USUAL_PREFIXES.find(([pattern]) => pattern.test(uri))?.[1]);
  }
  return (written) => {
    const prefix = written.slice(0, written.indexOf(':') + 1).toLowerCase();
    return (prefixes.get(prefix) ?? prefix) + written.slice(prefix.length).toLowerCase();
  };
}
