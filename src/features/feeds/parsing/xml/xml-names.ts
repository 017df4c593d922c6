/** Gives an element's name as `vocabulary.local`, in lower case. RSS and Atom share the vocabulary `feed`. */
export type NameOf = (written: string) => string;

const VOCABULARIES: [RegExp, string][] = [
  [/w3\.org\/2005\/atom|purl\.org\/atom\/ns|purl\.org\/rss\/1\.0\/?$/i, 'feed'],
  [/purl\.org\/dc\/elements/i, 'dc'],
  [/purl\.org\/dc\/terms/i, 'dcterms'],
  [/purl\.org\/rss\/1\.0\/modules\/content/i, 'content'],
  [/search\.yahoo\.com\/mrss|rssboard\.org\/media-rss/i, 'media'],
  [/itunes\.com\/dtds\/podcast/i, 'itunes'],
  [/w3\.org\/1999\/xhtml/i, 'xhtml'],
  [/rssnamespace\.org\/feedburner/i, 'feedburner'],
];
const DECLARATION = /xmlns:([\w.-]+)\s*=\s*["']([^"'<>]{0,200})["']/g;

/** A prefix means what the document first binds it to. One that is never bound means what it usually does. */
export function namesIn(xml: string): NameOf {
  const bound = new Map<string, string>();
  for (const [, written = '', uri = ''] of xml.matchAll(DECLARATION)) {
    const prefix = written.toLowerCase();
    const vocabulary = bound.get(prefix) ?? VOCABULARIES.find(([pattern]) => pattern.test(uri))?.[1];
    if (vocabulary !== undefined) bound.set(prefix, vocabulary);
  }
  bound.set('', 'feed').set('atom', 'feed');

  const names = new Map<string, string>();
  return (written) => {
    let name = names.get(written);
    if (name === undefined) {
      const lower = written.toLowerCase();
      const colon = lower.indexOf(':');
      const prefix = lower.slice(0, Math.max(colon, 0));
      name = `${bound.get(prefix) ?? prefix}.${lower.slice(colon + 1)}`;
      names.set(written, name);
    }
    return name;
  };
}
