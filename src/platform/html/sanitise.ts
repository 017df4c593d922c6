import { decodeHTML } from 'entities';
import { webAddress } from './addresses.js';
import { ALLOWED } from './allowed.js';
import { escapeAttribute, escapeText, withoutControls } from './characters.js';
import { VOID_ELEMENTS } from './elements.js';
import { OpenElements } from './open-elements.js';
import { type Attributes, type HtmlVisitor, scanHtml } from './scan.js';

const LAZY_SOURCES = ['data-src', 'data-lazy-src', 'data-original'];
const MAX_LENGTH = 64_000_000;
const MARKUP = /[&<>]/;

/**
 * Writes the HTML afresh from an allow-list, with absolute addresses and balanced tags.
 * No tag is copied from the input, so a browser cannot read the result in another way than we did.
 * Writing stops at about `maxLength` characters, since absolute links can make a small input very large.
 */
export function sanitiseHtml(html: string, baseUrl: string, maxLength = MAX_LENGTH): string {
  const writer = new SafeWriter(baseUrl, maxLength);
  scanHtml(html, writer);
  return withoutControls(writer.finish()).trim();
}

class SafeWriter implements HtmlVisitor {
  private html = '';
  private readonly elements = new OpenElements();
  private lastImage: string | undefined;
  private inNoscript = false;

  constructor(
    private readonly base: string,
    private maxLength: number,
  ) {}

  open(name: string, attributes: Attributes, selfClosing: boolean): void {
    if (this.room <= 0) return;
    if (name === 'img') this.image(attributes);
    else if (name === 'iframe' || name === 'embed') this.linkTo(attributes.get('src') ?? '');
    else if (name === 'noscript') this.inNoscript = true;
    // In HTML, `<a href="…/"/>` stays open, and its text follows.
    else this.element(name, attributes, selfClosing && !attributes.has('href'));
  }

  close(name: string): void {
    if (name === 'noscript') this.inNoscript = false;
    this.html += this.elements.end(name);
  }

  text(source: string): void {
    if (this.room <= 0) return;
    const text = MARKUP.test(source) ? escapeText(decodeHTML(source)) : source;
    this.html += text.length > this.room ? text.slice(0, this.room) : text;
  }

  finish(): string {
    return this.html + this.elements.endFrom(0);
  }

  private get room(): number {
    return this.maxLength - this.html.length;
  }

  private element(name: string, attributes: Attributes, isEmpty: boolean): void {
    const filters = ALLOWED.get(name);
    const isVoid = VOID_ELEMENTS.has(name);
    if (!filters || !this.elements.canOpen(name)) return;
    this.html += this.elements.endBefore(name);
    if (this.elements.isFull && !isVoid) return;

    let tag = `<${name}`;
    for (const [attribute, value] of attributes) {
      const kept = filters.get(attribute)?.(value, this.base) ?? null;
      if (kept !== null) tag += ` ${attribute}="${escapeAttribute(kept)}"`;
    }
    // One inline image can be larger than all the room that is left.
    if (tag.length > this.room) this.maxLength = 0;
    if (this.room <= 0) return;
    // The publisher's own player was a script, so the browser's must show.
    this.html += name === 'audio' || name === 'video' ? `${tag} controls="">` : `${tag}>`;
    if (isVoid) return;
    this.elements.push(name);
    if (isEmpty) this.close(name);
  }

  /** A lazily loaded image keeps its address where only a script would look, and often has a twin in `noscript`. */
  private image(attributes: Attributes): void {
    const lazy = LAZY_SOURCES.map((name) => attributes.get(name)).find(Boolean);
    const source = lazy ?? attributes.get('src');
    if (this.inNoscript && source === this.lastImage) return;
    this.lastImage = source;
    if (lazy === undefined) this.element('img', attributes, true);
    else {
      const srcset = attributes.get('data-srcset') ?? attributes.get('data-lazy-srcset') ?? attributes.get('srcset');
      this.element('img', new Map([...attributes, ['src', lazy], ['srcset', srcset ?? '']]), true);
    }
  }

  /** An embedded player runs another site's scripts, so it becomes a link. */
  private linkTo(address: string): void {
    const url = webAddress(address, this.base);
    if (url === null) return;
    this.element('a', new Map([['href', url]]), false);
    this.text(escapeText(url));
    this.close('a');
  }
}
