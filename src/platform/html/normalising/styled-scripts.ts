import { classTest } from '../elements.js';
import type { Rule } from '../rule.js';
import {
  type Attributes,
  createElement,
  findWithin,
  isElement,
  type PageElement,
  type PageNode,
  replaceAll,
} from '../tree.js';

const isFraction = classTest('s?frac fraction');
const isNumerator = classTest('num numerator top');
const isDenominator = classTest('den denominator bottom');
const isSuperscript = classTest('sup super superscript');
const isSubscript = classTest('subscript');
const mayBeSign = classTest('s?frac fraction sup super superscript subscript sidenote marginnote');
const isSidenote = classTest('sidenote marginnote');
const isNoteMark = classTest('footnote-anchor footnote-ref(?:erence)? noteref');

/** What only a style raises, lowers or strikes out gets `sup`, `sub` or `s`, and what it moves to the margin gets brackets. */
export const styledScripts: Rule = {
  isSign: (tag, attributes) =>
    tag === 'span'
      ? mayBeSign(attributes) || tagForStyle(attributes) !== undefined
      : tag === 'a' && isNoteMark(attributes),
  rewrite: (root) =>
    replaceAll(root, (element) => {
      if (element.tag === 'a' && isNoteMark(element.attributes)) return raised(element);
      if (element.tag !== 'span') return element.tag === 'pre' ? [element] : undefined;
      if (isFraction(element.attributes)) return fractionOf(element);
      const { attributes, parent, children } = element;
      if (isSidenote(attributes)) element.children = [' (', ...children, ')'];
      const tag = isSuperscript(attributes) ? 'sup' : isSubscript(attributes) ? 'sub' : tagForStyle(attributes);
      if (tag && parent?.tag !== tag) element.tag = tag;
      return undefined;
    }),
};

function tagForStyle({ style }: Attributes): string | undefined {
  if (style === undefined) return undefined;
  return /vertical-align\s*:\s*(su[pb])/.exec(style)?.[1] ?? (style.includes('line-through') ? 's' : undefined);
}

function raised(mark: PageElement): PageNode[] | undefined {
  const isSetApart =
    mark.parent?.tag === 'sup' || mark.children.some((child) => isElement(child) || child.includes('['));
  return isSetApart ? undefined : [createElement('sup', [mark])];
}

function fractionOf(fraction: PageElement): PageNode[] | undefined {
  const numerator = findWithin(fraction, 2, ({ tag, attributes }) => tag === 'sup' || isNumerator(attributes));
  const denominator = findWithin(fraction, 2, ({ tag, attributes }) => tag === 'sub' || isDenominator(attributes));
  if (!numerator || !denominator || numerator === denominator) return undefined;
  const [first] = fraction.children;
  // In a mixed number, the whole part comes first.
  const whole = typeof first === 'string' ? first : '';
  return [whole, createElement('sup', numerator.children), '⁄', createElement('sub', denominator.children)];
}
