import type { Attributes, Tag } from 'sanitize-html';
import { BLOCK_ELEMENTS, HIDDEN_ELEMENTS, MATHML_ELEMENTS, MATHML_TOKENS, TABLE_PARTS } from '../elements.js';
import { isTrackingPixel } from '../tracking.js';
import { ALLOWED } from './allowed.js';

/** Its tags are removed afterwards. After a rename to a tag that it disallows, the library writes a wrong end tag. */
export const UNWRAPPED: Tag = { tagName: 'unwrapped', attribs: {} };

const ENDED_BY_START_TAG = /^(?:a|p|h\d|li|d[dt]|r[tp]|t(?:[dhr]|head|body|foot))$/;

const HEADING = /^h[1-6]$/;

/** Applies the allow-list's filters to the elements of one document, in order. */
export class ElementRewriter {
  /** Whether an element that went had kept two others apart, which a parser will now nest differently. */
  mayBeMisnested = false;
  /** The names of the open elements, the current one last. */
  private readonly open: string[] = [];
  /** The depth of the open `math` element, and of the open token in it. */
  private mathDepth = Infinity;
  private tokenDepth = Infinity;
  /** The places in `open` of cells that a browser has already ended, at the start of another part of their table. */
  private readonly endedCells: number[] = [];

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
    if (this.endedCells.at(-1) === this.open.length) this.endedCells.pop();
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
    if (TABLE_PARTS.has(tagName)) this.endOpenCell();
    this.mayBeMisnested ||= this.mayEndParent(tagName);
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

  private mayEndParent(name: string): boolean {
    if (ALLOWED.has(this.open.at(-2) ?? 'div') || !(BLOCK_ELEMENTS.has(name) || ENDED_BY_START_TAG.test(name)))
      return false;
    const parent = this.open.findLast((open, depth) => depth < this.open.length - 1 && ALLOWED.has(open));
    return ENDED_BY_START_TAG.test(parent ?? '');
  }

  private endOpenCell(): void {
    const cell = this.openCell();
    if (cell !== undefined) this.endedCells.push(cell);
  }

  /** The place in `open` of the cell that a browser is in, within the innermost table. */
  private openCell(): number | undefined {
    const place = this.innermost(/^(?:td|th|caption|table)$/);
    return place < 0 || this.open[place] === 'table' || place === this.endedCells.at(-1) ? undefined : place;
  }

  /** The place in `open` of the nearest such element around the current one, or -1. */
  private innermost(names: RegExp): number {
    return this.open.findLastIndex((open, depth) => depth < this.open.length - 1 && names.test(open));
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
    if (TABLE_PARTS.has(name)) return !this.open.includes('table');
    if (name === 'table') return this.innermost(/^table$/) >= 0 && this.openCell() === undefined;
    if (HEADING.test(name)) {
      // A heading ends the one that it is directly in, whose end tag then ends one further out.
      const parent = this.innermost(HEADING);
      return parent >= 0 && this.open.findIndex((open) => HEADING.test(open)) < parent;
    }
    if (name !== 'li' && name !== 'dd' && name !== 'dt') return false;
    const [item, scope] = name === 'li' ? [/^li$/, /^(?:ul|ol|table)$/] : [/^d[dt]$/, /^table$/];
    if (this.innermost(item) <= this.innermost(/^(?:ul|ol|dl|table)$/)) return false;
    // An item ends the open one, whose end tag then ends any other in its scope.
    const scopeStart = this.innermost(scope);
    return (
      this.innermost(/^(?:div|address)$/) > this.open.findIndex((open, depth) => depth > scopeStart && item.test(open))
    );
  }
}
