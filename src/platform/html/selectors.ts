import { compile, type Options } from 'css-select';
import { parse } from 'css-what';
import { isElement, type PageElement, type PageNode, rawText } from './tree.js';

/** Ordinary selectors take a few dozen steps for each element. Some others would take hours on a small page. */
const MAX_STEPS = 50_000_000;

export class SelectorTooCostly extends Error {}

/** Lets the library read our tree, and counts how much it reads. */
function countingAdapter(): Options<PageNode, PageElement>['adapter'] {
  let steps = 0;
  const counted = <Value>(value: Value, cost = 1): Value => {
    if ((steps += cost) > MAX_STEPS) throw new SelectorTooCostly('The selector takes too long to match on this page.');
    return value;
  };
  const whole = <Value extends { length: number }>(value: Value): Value => counted(value, 1 + value.length);
  return {
    isTag: isElement,
    getName: ({ tag }) => counted(tag),
    getAttributeValue: ({ attributes }, name) =>
      counted(Object.hasOwn(attributes, name) ? attributes[name] : undefined),
    hasAttrib: ({ attributes }, name) => counted(Object.hasOwn(attributes, name)),
    getText: (node) => whole(rawText(node)),
    getChildren: (node) => whole(isElement(node) ? node.children : []),
    // A tree's root stands for the document, and is no element of the page.
    getParent: ({ parent }) => counted(parent?.parent ? parent : null),
    getSiblings(node) {
      const siblings = isElement(node) && node.parent ? node.parent.children : [node];
      // Passing over a sibling is much less work than testing an element.
      return counted(siblings, 1 + siblings.length / 8);
    },
    removeSubsets: (nodes) => nodes,
  };
}

/** A test for a CSS selector, for use on one page. Throws if the selector is not valid. The test throws `SelectorTooCostly`. */
export function compileSelector(selector: string): (element: PageElement) => boolean {
  const alternatives = parse(selector);
  if (alternatives.length === 0) throw new Error('It is empty');
  // The library reads "ul >" as "ul > *", which is seldom what was meant.
  if (/(?<!\\)[>+~]\s*$/.test(selector)) throw new Error('It ends in a combinator');
  return compile(alternatives, { relativeSelector: false, adapter: countingAdapter() });
}

/** Why a CSS selector is not valid, if it is not. */
export function selectorFault(selector: string): string | undefined {
  try {
    compileSelector(selector);
    return undefined;
  } catch (error) {
    return `is not a valid CSS selector. ${(error as Error).message.replace(/\.$/, '')}.`;
  }
}
