import sanitize, { type Attributes, type IOptions, type Tag } from 'sanitize-html';
import { LINK_SCHEMES, webAddress } from '../addresses.js';
import { ALLOWED } from './allowed.js';
import { withoutControls } from '../characters.js';
import { HIDDEN_ELEMENTS, TABLE_PARTS, VOID_ELEMENTS } from '../elements.js';

const MAX_LENGTH = 64_000_000;
/** As in browsers. The parser's time grows with the square of the depth. */
const MAX_DEPTH = 512;
const LAZY_SOURCES = ['data-src', 'data-lazy-src', 'data-original'];
/** Its tags are removed afterwards. After a rename to a tag that it disallows, the library writes a wrong end tag. */
const UNWRAPPED: Tag = { tagName: 'unwrapped', attribs: {} };
/** In HTML, `<a href="…"/>` stays open, and its text follows. */
const SELF_CLOSED_LINK = /(<a\s+href=(?:"[^"<>]*"|'[^'<>]*')\s*)\/>/gi;

// The library's typings lack this documented option.
const OPTIONS: IOptions & { allowedEmptyAttributes: string[] } = {
  allowedTags: [...ALLOWED.keys(), UNWRAPPED.tagName],
  allowedAttributes: { '*': [...new Set([...ALLOWED.values()].flatMap((filters) => [...filters.keys()])), 'controls'] },
  allowedEmptyAttributes: ['alt', 'controls', 'loop', 'muted', 'open', 'reversed'],
  allowedSchemes: [...LINK_SCHEMES, 'data'],
  nonTextTags: [...HIDDEN_ELEMENTS],
  selfClosing: [...VOID_ELEMENTS],
  // Feeds hold XHTML, and HTML that was escaped twice and so still has CDATA markers around its text.
  parser: { recognizeSelfClosing: true, recognizeCDATA: true },
};

class TooDeep extends Error {}

/**
 * Keeps only allowed elements and attributes, with absolute addresses and balanced tags. The result is cut at about
 * `maxLength` characters, since absolute links can make a small input very large.
 */
export function sanitiseHtml(html: string, baseUrl: string, maxLength = MAX_LENGTH): string {
  const safe = sanitiseWhole(html, baseUrl, maxLength);
  return safe.length > maxLength ? sanitiseWhole(safe.slice(0, maxLength), baseUrl, Infinity) : safe;
}

function sanitiseWhole(html: string, baseUrl: string, maxLength: number): string {
  const elements = new ElementRewriter(baseUrl, maxLength);
  try {
    const safe = sanitize(html.replace(SELF_CLOSED_LINK, '$1>'), {
      ...OPTIONS,
      onOpenTag: (name) => elements.enter(name),
      onCloseTag: () => elements.leave(),
      transformTags: {
        '*': (name, attributes) => elements.rewrite(name, attributes),
        iframe: embedAsLink(baseUrl),
        embed: embedAsLink(baseUrl),
      },
    });
    return withoutControls(safe.replace(/<\/?unwrapped>| \/(?=>)/g, '')).trim();
  } catch (error) {
    if (!(error instanceof TooDeep)) throw error;
    return sanitiseWhole(html.replace(/<[^<>]*>/g, ' '), baseUrl, maxLength);
  }
}

/** An embedded player runs another site's scripts, so it becomes a link. */
function embedAsLink(baseUrl: string): (name: string, attributes: Attributes) => Tag {
  return (tagName, { src = '' }): Tag => {
    const href = webAddress(src, baseUrl);
    return href === null ? { tagName, attribs: {} } : { tagName: 'a', attribs: { href }, text: href };
  };
}

/** Applies the allow-list's filters to the elements of one document, in order. */
class ElementRewriter {
  /** The names of the open elements, the current one last. */
  private readonly open: string[] = [];
  private lastImage: string | undefined;

  constructor(
    private readonly baseUrl: string,
    /** The characters that attributes may still add. All after that point is cut anyway. */
    private room: number,
  ) {}

  enter(name: string): void {
    if (this.open.push(name) > MAX_DEPTH) throw new TooDeep();
  }

  leave(): void {
    this.open.pop();
  }

  rewrite(tagName: string, written: Attributes): Tag {
    const filters = ALLOWED.get(tagName);
    if (!filters) return { tagName, attribs: {} };
    const attributes = tagName === 'img' ? this.image(written) : written;
    if (!attributes || this.room < 0 || this.wouldAffectHostPage(tagName)) {
      this.open[this.open.length - 1] = UNWRAPPED.tagName;
      return UNWRAPPED;
    }
    const attribs: Attributes = {};
    for (const [name, value] of Object.entries(attributes)) {
      const kept = filters.get(name)?.(value, this.baseUrl) ?? null;
      if (kept !== null) this.room -= (attribs[name] = kept).length;
    }
    // The publisher's own player was a script, so the browser's must show.
    if (tagName === 'audio' || tagName === 'video') attribs.controls = '';
    return { tagName, attribs };
  }

  /** A lazily loaded image keeps its address where only a script would look, and often has a copy in `noscript`. */
  private image(attributes: Attributes): Attributes | undefined {
    const lazy = LAZY_SOURCES.map((name) => attributes[name]).find(Boolean);
    const source = lazy ?? attributes.src;
    if (source === this.lastImage && this.open.includes('noscript')) return undefined;
    this.lastImage = source;
    if (lazy === undefined) return attributes;
    return {
      ...attributes,
      src: lazy,
      srcset: attributes['data-srcset'] ?? attributes['data-lazy-srcset'] ?? attributes.srcset ?? '',
    };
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
