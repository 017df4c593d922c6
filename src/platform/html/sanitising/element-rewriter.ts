import type { Attributes, Tag } from 'sanitize-html';
import { HIDDEN_ELEMENTS, MATHML_ELEMENTS, MATHML_TOKENS, TABLE_PARTS } from '../elements.js';
import { isTrackingPixel } from '../tracking.js';
import { ALLOWED } from './allowed.js';

/** Its tags are removed afterwards. After a rename to a tag that it disallows, the library writes a wrong end tag. */
export const UNWRAPPED: Tag = { tagName: 'unwrapped', attribs: {} };

/** Applies the allow-list's filters to the elements of one document, in order. */
export class ElementRewriter {
  /** The names of the open elements, the current one last. */
  private readonly open: string[] = [];
  /** The depth of the open `math` element, and of the open token in it. */
  private mathDepth = Infinity;
  private tokenDepth = Infinity;

  constructor(
    private readonly baseUrl: string,
    /** The characters that attributes may still add. All after that point is cut anyway. */
    private room: number,
    /** The ids that may stay, and that links may lead to. */
    private readonly anchors?: ReadonlySet<string>,
  ) {}

  get current(): string | undefined {
    return this.open.at(-1);
  }

  /** Gives the depth of the element. */
  enter(name: string): number {
    return this.open.push(name);
  }

  leave(): void {
    if (this.open.length === this.mathDepth) this.mathDepth = Infinity;
    if (this.open.length === this.tokenDepth) this.tokenDepth = Infinity;
    this.open.pop();
  }

  rewrite(tagName: string, attributes: Attributes): Tag {
    const filters = ALLOWED.get(tagName);
    const id = attributes.id !== undefined && this.anchors?.has(attributes.id) ? attributes.id : undefined;
    if (!filters && (id === undefined || HIDDEN_ELEMENTS.has(tagName))) return { tagName, attribs: {} };
    const isPixel = tagName === 'img' && isTrackingPixel(attributes);
    if (!filters || isPixel || this.room < 0 || this.breaksFormula(tagName) || this.wouldAffectHostPage(tagName)) {
      // A link's target stays, though its element goes.
      const substitute =
        id === undefined || this.breaksFormula('span') ? UNWRAPPED : { tagName: 'span', attribs: { id } };
      this.open[this.open.length - 1] = substitute.tagName;
      return substitute;
    }
    if (tagName === 'math') this.mathDepth = this.open.length;
    else if (MATHML_TOKENS.has(tagName)) this.tokenDepth = this.open.length;

    const attribs: Attributes = id === undefined ? {} : { id };
    for (const [name, value] of Object.entries(attributes)) {
      const leadsToAnchor = name === 'href' && tagName === 'a' && value[0] === '#' && this.anchors?.has(value.slice(1));
      const kept = leadsToAnchor ? value : (filters.get(name)?.(value, this.baseUrl) ?? null);
      if (kept !== null) this.room -= (attribs[name] = kept).length;
    }
    // The publisher's own player was a script, so the browser's must show.
    if (tagName === 'audio' || tagName === 'video') attribs.controls = '';
    return { tagName, attribs };
  }

  /** Parsers disagree about HTML in MathML and MathML in HTML, so neither is let into the other. */
  private breaksFormula(name: string): boolean {
    if (this.open.length > this.tokenDepth) return true;
    const belongsInFormula = MATHML_ELEMENTS.has(name) && name !== 'math';
    return belongsInFormula !== this.open.length > this.mathDepth;
  }

  /**
   * Whether a browser would let this element act on the page that shows the HTML: by joining that page's table, or by
   * ending an open `div` early, whose own end tag would then close one of the page's.
   */
  private wouldAffectHostPage(name: string): boolean {
    const innermost = (names: RegExp): number =>
      this.open.findLastIndex((open, depth) => depth < this.open.length - 1 && names.test(open));
    if (TABLE_PARTS.has(name)) return !this.open.includes('table');
    if (name === 'table') return innermost(/^table$/) > innermost(/^(?:td|th|caption)$/);
    if (name !== 'li' && name !== 'dd' && name !== 'dt') return false;
    const item = innermost(name === 'li' ? /^li$/ : /^d[dt]$/);
    return item > innermost(/^(?:ul|ol|dl|table)$/) && innermost(/^(?:div|address)$/) > item;
  }
}
