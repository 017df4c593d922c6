import { singleSpaced } from '../../../../platform/html/characters.js';
import {
  findAll,
  isBlock,
  isElement,
  isHeading,
  type Page,
  type PageElement,
  type PageNode,
  rawText,
} from '../../../../platform/html/tree.js';
import { renderText } from '../rendering/render-text.js';

const NOTICE_NAME = /cookie|consent|gdpr|privacy/i;
const COOKIES = /cookie|\bconsent|einwillig|toestemming|куки/i;
/** Words that tell a text about a browser's cookies from a recipe. */
const PRIVACY =
  /priva[ct]|datenschutz|confidentialit|consent|einwillig|personali[sz]|\bweb|\bsit(?:es?|io|o)\b|brows|partner|tracking|analy[st]|advertis|experience|preference|\bdata\b|\b(?:uses?|verwende[nt]|utilis\w+|utiliz\w+|usamos|gebruik\w*) (?:\w+ )?cookies|сайт/i;
const ACCEPT =
  /^(?:(?:yes, )?i |j['’]|tout |alles? (?:cookies )?|ich )?(?:accept|agree|allow|consent|got it|ok(?:ay)?\b|akzeptier|zustimm|stimme zu|einverstanden|acept|accett|aceit|akkoord|принять)(?!ed\b|ance|ment|ing\b)/i;
const WALL_TITLE = /cookie|consent|privacy|datenschutz|before you continue|bevor (?:sie|du)/i;

/** In characters. */
const LONGEST_LABEL = 40;
const SHORTEST_NOTICE = 40;
const LONGEST_UNNAMED_NOTICE = 3000;
const LONGEST_REMAINDER = 200;

/** A label is seldom deeper than this, and reading no further keeps nested buttons from taking quadratic time. */
const labelOf = (node: PageNode, depth = 3): string =>
  !isElement(node) ? node : depth === 0 ? '' : node.children.map((child) => labelOf(child, depth - 1)).join('');

function isAcceptButton(element: PageElement): boolean {
  const { tag, attributes } = element;
  if (tag !== 'button' && tag !== 'input' && tag !== 'a' && attributes.role !== 'button') return false;
  const label = (tag === 'input' ? (attributes.value ?? '') : labelOf(element)).trim();
  return label.length <= LONGEST_LABEL && ACCEPT.test(label);
}

const isNamedAsNotice = ({ tag, attributes: { id, class: classes, role } }: PageElement): boolean =>
  tag === 'dialog' || !!role?.includes('dialog') || NOTICE_NAME.test(id ?? '') || NOTICE_NAME.test(classes ?? '');

/** Whether at least half of the text is in paragraphs about cookies or privacy. */
function readsLikeNotice(element: PageElement): boolean {
  const text = renderText(element);
  if (!COOKIES.test(text) || !PRIVACY.test(text)) return false;
  const onTopic = text.split('\n').filter((line) => COOKIES.test(line) || PRIVACY.test(line));
  return onTopic.join('').length >= text.length / 2;
}

/**
 * Removes requests for consent to cookies, and returns whether there were any. A notice is a text about cookies
 * that has a button to accept them, or whose markup names it as one. An article or a policy about cookies is neither.
 */
export function removeConsentNotices({ root, elements }: Page): boolean {
  const aroundArticles = withAncestors(elements.filter(({ tag }) => /^(?:h1|main|article)$/.test(tag)));
  const aroundButtons = withAncestors(elements.filter(isAcceptButton));
  let found = false;
  const remove = (element: PageElement): void => {
    element.children = [];
    found = true;
  };
  for (const element of findAll(root, (each) => isNamedAsNotice(each) && isBlock(each) && !aroundArticles.has(each))) {
    if (readsLikeNotice(element)) remove(element);
  }
  // Without a name, the notice is the smallest element that holds both the button and a mention of cookies.
  // `search` returns the text so far, or undefined once the elements further out need no look.
  const search = (element: PageElement): string | undefined => {
    const texts = element.children.map((child) =>
      isElement(child) && aroundButtons.has(child) ? search(child) : singleSpaced(rawText(child)),
    );
    const text = texts.join('');
    if (texts.includes(undefined) || text.length > LONGEST_UNNAMED_NOTICE) return undefined;
    if (text.length < SHORTEST_NOTICE || !COOKIES.test(text)) return text;
    if (readsLikeNotice(element)) remove(element);
    return undefined;
  };
  if (aroundButtons.size > 0) search(root);
  return found;
}

function withAncestors(elements: PageElement[]): Set<PageElement> {
  const all = new Set<PageElement>();
  for (const start of elements) {
    for (let element: PageElement | null = start; element && !all.has(element); element = element.parent)
      all.add(element);
  }
  return all;
}

/** Whether what remains without the notice is only headings and a few links, or a few words under a wall's title. */
export function isConsentWall(content: PageElement, text: string, title: string): boolean {
  if (text.length > LONGEST_REMAINDER) return false;
  if (WALL_TITLE.test(title)) return true;
  const hasOwnText = (node: PageNode): boolean =>
    isElement(node)
      ? node.tag !== 'a' && !isHeading(node) && (node.tag === 'img' || node.children.some(hasOwnText))
      : /[\p{L}\p{N}]/u.test(node);
  return !hasOwnText(content);
}
