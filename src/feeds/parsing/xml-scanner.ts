export const CDATA_START = '<![CDATA[';
export const CDATA_END = ']]>';

const ITEM_END = /<\/(?:[\w.-]+:)?(?:item|entry)>/i;

/** A pattern for `XmlScanner`: the given tags, or the start of a CDATA section or a comment. */
export function tagPattern(afterBracket: string): RegExp {
  return new RegExp(String.raw`<(?:!\[CDATA\[|!--|${afterBracket})`, 'gi');
}

/** Finds chosen tags in XML that may be malformed, at the speed of a native search, and in linear time. */
export class XmlScanner {
  position = 0;
  private readonly nextEnd = { [CDATA_END]: 0, '-->': 0 };

  constructor(private readonly xml: string) {}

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
    this.position = pattern.lastIndex;
    if (isSection(match)) this.skipSection(match[0]);
    return match;
  }

  private skipSection(start: string): void {
    const marker = start === '<!--' ? '-->' : CDATA_END;
    if (this.nextEnd[marker] >= 0 && this.nextEnd[marker] < this.position) {
      this.nextEnd[marker] = this.xml.indexOf(marker, this.position);
    }
    const end = this.nextEnd[marker];
    if (end < 0) return;
    // A section left open must not take the end of one in a later item, and swallow the items between.
    const reopened = this.xml.indexOf(start === '<!--' ? '!--' : '[CDATA[', this.position);
    if (reopened >= 0 && reopened < end && ITEM_END.test(this.xml.slice(this.position, reopened))) return;
    this.position = end + marker.length;
  }
}

export function isSection(match: RegExpExecArray): boolean {
  return match[0][1] === '!';
}
