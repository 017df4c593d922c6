export const CDATA_START = '<![CDATA[';
export const CDATA_END = ']]>';

/** A CDATA section or a comment. One with no end marker stops where the next starts, which keeps a search linear. */
export const SECTION = /<!\[CDATA\[[^]*?(?:\]\]>|(?=<!\[CDATA\[))|<!--[^]*?(?:-->|(?=<!--))/g;
const ITEM_END = /<\/(?:[\w.-]+:)?(?:item|entry)>/i;

/** Finds the tags that match `pattern` outside CDATA sections and comments, in XML that may be malformed. */
export function* findTags(xml: string, pattern: RegExp): Generator<RegExpExecArray> {
  const search = new RegExp(`${SECTION.source}|${pattern.source}`, 'gi');
  for (let match; (match = search.exec(xml));) {
    const [text] = match;
    if (!/^<![[-]/.test(text)) yield match;
    // A section that its item left open must not hide the items that follow.
    else if (!text.endsWith(text.startsWith('<!--') ? '-->' : CDATA_END) && ITEM_END.test(text)) {
      search.lastIndex = match.index + 1;
    }
  }
}

/** Converts the text outside CDATA sections with one function, and the content of the sections with another. */
export function mapCdata(xml: string, outside: (text: string) => string, inside: (text: string) => string): string {
  if (!xml.includes(CDATA_START)) return outside(xml);
  return xml
    .split(/<!\[CDATA\[([^]*?)(?:\]\]>|$)/)
    .map((part, index) => (index % 2 === 0 ? outside(part) : inside(part)))
    .join('');
}
