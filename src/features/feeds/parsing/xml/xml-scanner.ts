export const CDATA_START = '<![CDATA[';
export const CDATA_END = ']]>';
export const COMMENT_START = '<!--';

const SECTION = /^<![[-]/;
const ITEM_END = /<\/(?:[\w.-]+:)?(?:item|entry)>/gi;

/** A pattern for `XmlScanner`: the given tags, or the start of a CDATA section or a comment. */
export function tagPattern(afterBracket: string): RegExp {
  return new RegExp(String.raw`<(?:!\[CDATA\[|!--|${afterBracket})`, 'gi');
}

export function isSection(match: RegExpExecArray): boolean {
  return SECTION.test(match[0]);
}

/** Finds chosen tags in XML that may be malformed, at the speed of a native search, and in linear time. */
export class XmlScanner {
  position = 0;
  private readonly cdata: Sections;
  private readonly comments: Sections;

  constructor(private readonly xml: string) {
    this.cdata = new Sections(xml, CDATA_START, CDATA_END);
    this.comments = new Sections(xml, COMMENT_START, '-->');
  }

  /** The next match outside CDATA sections and comments. */
  nextTag(pattern: RegExp): RegExpExecArray | null {
    let match = this.next(pattern);
    while (match && isSection(match)) match = this.next(pattern);
    return match;
  }

  /** The next match. If it starts a section, `position` moves past that section's end, provided that it has one. */
  next(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.position;
    const match = pattern.exec(this.xml);
    if (!match) return null;
    const sections = match[0] === COMMENT_START ? this.comments : this.cdata;
    this.position = isSection(match) ? sections.skip(pattern.lastIndex) : pattern.lastIndex;
    return match;
  }
}

/** Finds where the sections of one kind end, remembering enough that no stretch is searched twice. */
class Sections {
  private from = Infinity;
  private end = -1;
  /** A section that starts before this was left open: the end marker that follows belongs to a later item. */
  private openUntil = 0;

  constructor(
    private readonly xml: string,
    private readonly startMarker: string,
    private readonly endMarker: string,
  ) {}

  /** The position after the section whose content starts here, or the same position if it was left open. */
  skip(position: number): number {
    if (position < this.from || (this.end >= 0 && position > this.end)) this.search(position);
    return this.end < 0 || position <= this.openUntil ? position : this.end + this.endMarker.length;
  }

  private search(from: number): void {
    this.from = from;
    this.end = this.xml.indexOf(this.endMarker, from);
    this.openUntil = 0;
    const content = this.xml.slice(from, Math.max(from, this.end));
    // Without its bracket, which is everywhere in HTML, the marker is far quicker to look for.
    if (!content.includes(this.startMarker.slice(1))) return;
    const beforeLastStart = content.slice(0, Math.max(0, content.lastIndexOf(this.startMarker)));
    for (const { index } of beforeLastStart.matchAll(ITEM_END)) this.openUntil = from + index;
  }
}
