import sanitize, { type IOptions } from 'sanitize-html';
import { LINK_SCHEMES, type Origin, ownFragment } from '../addresses.js';
import { withoutControls } from '../characters.js';
import { HIDDEN_ELEMENTS, VOID_ELEMENTS } from '../elements.js';
import { needsNormalising, normalise } from '../normalising/normalise.js';
import { type PageElement, PageTooComplex, parseTree, prune, serialise } from '../tree.js';
import { ALLOWED } from './allowed.js';
import { assignAnchors } from './anchors.js';
import { ElementRewriter, UNWRAPPED } from './element-rewriter.js';

const MAX_LENGTH = 64_000_000;
/** As in browsers. The parser's time grows with the square of the depth. */
const MAX_DEPTH = 512;
/** A body with more elements is sanitised as it stands, which needs no tree in memory. */
const TREE_LIMITS = { maxDepth: MAX_DEPTH, maxElements: 200_000 };
/** Feeds hold XHTML, and HTML that was escaped twice and so still has CDATA markers around its text. */
const PARSER = { recognizeSelfClosing: true, recognizeCDATA: true };
/** In HTML, `<a href="…"/>` stays open, and its text follows. */
const SELF_CLOSED_LINK = /(<a\s+href=(?:"[^"<>]*"|'[^'<>]*')\s*)\/>/gi;

// The library's typings lack this documented option.
const OPTIONS: IOptions & { allowedEmptyAttributes: string[] } = {
  // The library searches this list for every tag and text, so the commonest tags come first.
  allowedTags: [
    ...new Set(['p', 'a', 'br', 'li', 'div', 'span', 'img', 'strong', ...ALLOWED.keys(), UNWRAPPED.tagName]),
  ],
  // `ElementRewriter` has already applied the allow-list, which is per element.
  allowedAttributes: false,
  allowedEmptyAttributes: ['alt', 'controls', 'loop', 'muted', 'open', 'reversed'],
  allowedSchemes: [...LINK_SCHEMES, 'data'],
  nonTextTags: [...HIDDEN_ELEMENTS],
  selfClosing: [...VOID_ELEMENTS],
  parser: PARSER,
};

export interface SanitiseOptions {
  /** The result is cut at about this many characters, since absolute links can make a small input very large. */
  maxLength?: number;
  /** The address of the content's own page, if that is not the base. */
  pageUrl?: string | null;
  /** Sets this content's ids apart from those of other content with the same address. */
  idScope?: string;
}

interface Pass extends Origin {
  maxLength: number;
  /** The ids that may stay. */
  anchors?: ReadonlySet<string>;
  /** Whether to throw `NeedsTree` at the first sign of markup that must be normalised. */
  stopsAtSigns?: boolean;
  isRepeat?: boolean;
}

class TooDeep extends Error {}
class NeedsTree extends Error {}
// Made once, since capturing a stack would cost as much as sanitising a short entry.
const NEEDS_TREE = new NeedsTree();

/** Normalises a publisher's HTML, and keeps only allowed elements and attributes, with absolute addresses and balanced tags. */
export function sanitiseHtml(written: string, baseUrl: string, options: SanitiseOptions = {}): string {
  const pass = { baseUrl, pageUrl: options.pageUrl ?? baseUrl, maxLength: options.maxLength ?? MAX_LENGTH };
  const html = written.replace(SELF_CLOSED_LINK, '$1>');
  try {
    // Most entries need no normalising, and are done in this one pass.
    return filterAndCut(html, { ...pass, stopsAtSigns: true });
  } catch (error) {
    if (error !== NEEDS_TREE) throw error;
  }
  try {
    const page = parseTree(html, TREE_LIMITS, PARSER);
    normalise(page);
    return sanitiseTree(page.root, baseUrl, options);
  } catch (error) {
    if (!(error instanceof PageTooComplex)) throw error;
    return filterAndCut(html, pass);
  }
}

/** As `sanitiseHtml`, for what lies under an element that is already normalised. It changes the tree. */
export function sanitiseTree(root: PageElement, baseUrl: string, options: SanitiseOptions = {}): string {
  const origin = { baseUrl, pageUrl: options.pageUrl ?? baseUrl };
  prune(root, ({ tag }) => HIDDEN_ELEMENTS.has(tag));
  const anchors = assignAnchors(root, origin, options.idScope ?? '');
  return filterAndCut(serialise(root.children), { ...origin, anchors, maxLength: options.maxLength ?? MAX_LENGTH });
}

/** Applies the allow-list alone, and normalises nothing. */
export function filterHtml(html: string, baseUrl: string): string {
  return filterAndCut(html.replace(SELF_CLOSED_LINK, '$1>'), { baseUrl, pageUrl: baseUrl, maxLength: MAX_LENGTH });
}

function filterAndCut(html: string, pass: Pass): string {
  const safe = filter(html, pass);
  if (safe.length <= pass.maxLength) return safe;
  return filter(safe.slice(0, pass.maxLength), { ...pass, maxLength: Infinity, stopsAtSigns: false });
}

/** Drops the tags of unwrapped elements, and the slashes of void ones. */
function withoutMarkers(html: string): string {
  return (html.includes('unwrapped>') ? html.replace(/<\/?unwrapped>/g, '') : html).replaceAll(' />', '>');
}

function filter(html: string, pass: Pass): string {
  const elements = new ElementRewriter(pass.baseUrl, pass.maxLength, pass.anchors);
  try {
    const safe = sanitize(html, {
      ...OPTIONS,
      onOpenTag(name, attributes) {
        const isSign =
          pass.stopsAtSigns &&
          (needsNormalising(name, attributes, elements.current) ||
            (name === 'a' && ownFragment(attributes.href, pass)));
        if (isSign) throw NEEDS_TREE;
        if (elements.enter(name) > MAX_DEPTH) throw new TooDeep();
      },
      onCloseTag: () => elements.leave(),
      transformTags: { '*': (name, attributes) => elements.rewrite(name, attributes) },
    });
    const written = withoutControls(withoutMarkers(safe)).trim();
    // A second pass nests the tags as a parser will, so that sanitising the result again changes nothing.
    const isSettled = !elements.mayBeMisnested || pass.isRepeat;
    return isSettled ? written : filter(written, { ...pass, maxLength: Infinity, stopsAtSigns: false, isRepeat: true });
  } catch (error) {
    if (!(error instanceof TooDeep)) throw error;
    return filter(html.replace(/<[^<>]*>/g, ' '), pass);
  }
}
