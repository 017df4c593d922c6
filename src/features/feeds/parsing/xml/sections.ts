export const CDATA_START = '<![CDATA[';
export const CDATA_END = ']]>';

interface SectionKind {
  start: string;
  end: string;
  /** Finds the next marker of either sort. It captures an end. */
  marker: RegExp;
}

const [CDATA, COMMENT] = [sectionKind(/<!\[CDATA\[/, /\]\]>/), sectionKind(/<!--/, /-->/)];
/** A CDATA section or a comment. One with no end marker stops where the next starts, which keeps a search linear. */
export const SECTION = new RegExp(
  [CDATA, COMMENT].map(({ start, end }) => `${start}[^]*?(?:${end}|(?=${start}))`).join('|'),
  'g',
);
const ITEM_END = /<\/(?:[\w.-]+:)?(?:item|entry)>/i;

function sectionKind({ source: start }: RegExp, { source: end }: RegExp): SectionKind {
  return { start, end, marker: new RegExp(`(${end})|${start}`, 'gi') };
}

/** Finds the tags that match `pattern` outside CDATA sections and comments, in XML that may be malformed. */
export function* findTags(xml: string, pattern: RegExp): Generator<RegExpExecArray> {
  // Searching for a section's end is several times as fast as matching the whole of it with `SECTION`.
  const search = new RegExp(`${CDATA.start}|${COMMENT.start}|${pattern.source}`, 'gi');
  for (let match; (match = search.exec(xml));) {
    if (!/^<![[-]/.test(match[0])) yield match;
    else search.lastIndex = afterSection(xml, search.lastIndex, match[0] === '<!--' ? COMMENT : CDATA);
  }
}

/** Where tags count again, given where a section's content begins. */
function afterSection(xml: string, content: number, { marker }: SectionKind): number {
  marker.lastIndex = content;
  const next = marker.exec(xml);
  if (next?.[1]) return marker.lastIndex;
  // A section that its item left open must not hide the items that follow.
  return next && !ITEM_END.test(xml.slice(content, next.index)) ? next.index : content;
}

/** Converts the text outside CDATA sections with one function, and the content of the sections with another. */
export function mapCdata(xml: string, outside: (text: string) => string, inside: (text: string) => string): string {
  if (!xml.includes(CDATA_START)) return outside(xml);
  return xml
    .split(/<!\[CDATA\[([^]*?)(?:\]\]>|$)/)
    .map((part, index) => (index % 2 === 0 ? outside(part) : inside(part)))
    .join('');
}
