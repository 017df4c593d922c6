import { singleSpaced } from '../characters.js';
import { append, findWithin, isElement, type PageElement, type PageNode, textWithin } from '../tree.js';

const PLAIN = '0123456789+-−–=()ni';
const FORMS = { sup: '⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿⁱ', sub: '₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎ₙᵢ' };
const HAS_FORMS = /^[\d+\-−–=()ni]+$/;
const ORDINAL = /^(?:st|nd|rd|th|er|re|ère|[eè]me|nde|de|ste)s?$/i;
/** These are no exponents, whatever they follow: nth, Mme, Mlle. */
const ABBREVIATION = /^(?:th|me|lle)s?$/i;
const ORDINAL_FORMS: Partial<Record<string, string>> = { e: 'ᵉ', o: 'º', a: 'ª' };
/** Signs, bracketed marks, the cents of a price and the number of a note, which read the same on the line. */
const SAME_ON_LINE = /^(?:[*†‡§¶®©™℠°′″'+,^\p{Sc}\s]*|\[.*\]|[.,]\d\d|\d+\.)$/u;
const LONGEST_SCRIPT = 40;
const LEVELS = 6;

type Script = PageElement & { tag: 'sup' | 'sub' };

const isScript = (node: PageNode | undefined): node is Script =>
  typeof node === 'object' && (node.tag === 'sup' || node.tag === 'sub');

/**
 * Siblings with their superscripts and subscripts as text that keeps the meaning: in Unicode's raised and lowered
 * characters where it has them all, as in 10⁶, and otherwise as in `x^(a+b)`.
 */
export function withScriptsAsText(nodes: PageNode[]): PageNode[] {
  if (!nodes.some(isScript)) return nodes;
  const written: PageNode[] = [];
  let before = '';
  for (let index = 0; index < nodes.length; index++) {
    const [node = '', slash, below] = nodes.slice(index, index + 3);
    const isFraction = isScript(node) && node.tag === 'sup' && typeof slash === 'string' && /^\s*[/⁄∕]\s*$/.test(slash);
    if (isFraction && isScript(below) && below.tag === 'sub') {
      append(written, `${/\d$/.test(before) ? ' ' : ''}${grouped(contentOf(node))}/${grouped(contentOf(below))}`);
      index += 2;
    } else for (const part of isScript(node) ? asText(node, before) : [node]) append(written, part);
    before = textWithin(node, 2).slice(-3);
  }
  return written;
}

const grouped = (text: string): string => (/^(?:\d+|\p{L}+|.)$/u.test(text) ? text : `(${text})`);

function contentOf(element: PageElement, levels = LEVELS): string {
  const nodes = levels > 0 ? withScriptsAsText(element.children) : element.children;
  return nodes.map((node) => (isElement(node) ? contentOf(node, levels - 1) : node)).join('');
}

function asText(script: Script, before: string): PageNode[] {
  // A link or a picture must stay what it is. A bare number in a link would join the word before it.
  if (findWithin(script, LEVELS, ({ tag }) => /^(?:a|img|math)$/.test(tag))) {
    const needsBrackets = /^[\w,]{1,6}$/.test(textWithin(script, LEVELS).trim()) && before.at(-1) !== '[';
    return needsBrackets ? ['[', script, ']'] : [script];
  }
  const raw = contentOf(script);
  if (raw.length > LONGEST_SCRIPT) return [raw];
  const text = singleSpaced(raw);
  const spaced = (written: string): string[] => [(/^\s/.test(raw) ? ' ' : '') + written + (/\s$/.test(raw) ? ' ' : '')];
  if (HAS_FORMS.test(text)) return spaced(text.replace(/./g, (sign) => FORMS[script.tag].charAt(PLAIN.indexOf(sign))));
  if (script.tag === 'sup') {
    if (text === 'TM') return spaced('™');
    if (ABBREVIATION.test(text)) return spaced(text);
    const ordinal =
      /(?:^|[\dIVX])$/.test(before) && (ORDINAL.test(text) ? text : text.length === 1 && ORDINAL_FORMS[text]);
    if (ordinal) return spaced(ordinal);
  }
  // Writers also use these elements for small print, which is attached to nothing.
  const isSmallPrint = !/\S$/.test(before) && /\p{L}{2}.* /u.test(text);
  if (isSmallPrint || SAME_ON_LINE.test(text)) return [raw];
  return spaced((script.tag === 'sup' ? '^' : '_') + grouped(text));
}
