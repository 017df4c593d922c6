import { decodeHTMLAttribute } from 'entities';
import { Tokenizer, type TokenizerCallbacks } from 'htmlparser2';
import { HIDDEN_ELEMENTS } from './elements.js';

export type Attributes = ReadonlyMap<string, string>;

export interface HtmlVisitor {
  open(name: string, attributes: Attributes, selfClosing: boolean): void;
  close(name: string): void;
  /** Text as written, with its entities still encoded. */
  text(source: string): void;
}

const NO_ATTRIBUTES: Attributes = new Map();

/**
 * Reports tags and text in order, leaving out the content of scripts, styles and the like.
 * It stands on htmlparser2's tokenizer, because that library's parser is quadratic in the depth of nesting.
 */
export function scanHtml(html: string, visitor: HtmlVisitor): void {
  const tokenizer = new Tokenizer({ decodeEntities: false, recognizeSelfClosing: true }, new Scan(html, visitor));
  tokenizer.write(html);
  tokenizer.end();
}

class Scan implements TokenizerCallbacks {
  private tag = '';
  private attributes: Map<string, string> | undefined;
  private attribute = '';
  private value = '';
  private hiddenBy: string | undefined;

  constructor(
    private readonly html: string,
    private readonly visitor: HtmlVisitor,
  ) {}

  ontext(start: number, end: number): void {
    // The tokenizer reports a start of -1 when the input ends inside a tag.
    if (this.hiddenBy === undefined && start >= 0) this.visitor.text(this.html.slice(start, end));
  }

  onopentagname(start: number, end: number): void {
    this.tag = this.name(start, end);
    this.attributes = undefined;
  }

  onattribname(start: number, end: number): void {
    this.attribute = this.name(start, end);
    this.value = '';
  }

  onattribdata(start: number, end: number): void {
    this.value += this.html.slice(start, end);
  }

  onattribend(): void {
    this.attributes ??= new Map();
    if (this.attributes.has(this.attribute)) return;
    this.attributes.set(this.attribute, this.value.includes('&') ? decodeHTMLAttribute(this.value) : this.value);
  }

  onopentagend(): void {
    this.open(false);
  }

  onselfclosingtag(): void {
    this.open(true);
  }

  onclosetag(start: number, end: number): void {
    const name = this.name(start, end);
    if (this.hiddenBy === undefined) this.visitor.close(name);
    else if (this.hiddenBy === name) this.hiddenBy = undefined;
  }

  /** Publishers who escape their HTML twice leave CDATA markers in it, around text that is meant to show. */
  oncdata(start: number, end: number, markerLength: number): void {
    this.ontext(start, end - markerLength);
  }

  onattribentity = ignore;
  oncomment = ignore;
  ondeclaration = ignore;
  onend = ignore;
  onprocessinginstruction = ignore;
  ontextentity = ignore;

  private open(selfClosing: boolean): void {
    if (this.hiddenBy !== undefined) return;
    this.visitor.open(this.tag, this.attributes ?? NO_ATTRIBUTES, selfClosing);
    if (!selfClosing && HIDDEN_ELEMENTS.has(this.tag)) this.hiddenBy = this.tag;
  }

  private name(start: number, end: number): string {
    return this.html.slice(start, end).toLowerCase();
  }
}

function ignore(): undefined {
  return undefined;
}
