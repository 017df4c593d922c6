import { classTest, MATHML_ELEMENTS, MATHML_TOKENS } from '../../elements.js';
import { childElements, createElement, findAll, findWithin, isElement, type PageElement, rawText } from '../../tree.js';

// A site may turn off the MathML that MathJax and KaTeX add for screen readers. Their layout then still shows the
// formula's structure, but lists its parts in the order in which they are drawn.

/** For each part that MathML expects, its place in MathJax's layout. The sign of a root is drawn, but is not a part. */
const SVG_ORDER: Partial<Record<string, number[]>> = { msubsup: [0, 2, 1] };
const HTML_ORDER: Partial<Record<string, number[]>> = { ...SVG_ORDER, mover: [1, 0], munderover: [1, 2, 0] };

/** The MathML of a formula that MathJax 3 or later drew, in SVG or in HTML. */
export function mathJaxToMathml(rendering: PageElement): PageElement | undefined {
  const math = findWithin(rendering, 4, (element) => nameOf(element) === 'math');
  return math && createElement('math', childElements(math).flatMap(fromMathJax));
}

const nameOf = ({ tag, attributes }: PageElement): string | undefined =>
  attributes['data-mml-node']?.toLowerCase() ?? (tag.startsWith('mjx-') ? tag.slice(4) : undefined);

function fromMathJax(element: PageElement): PageElement[] {
  const name = nameOf(element) ?? '';
  if (MATHML_TOKENS.has(name)) return [createElement(name, [charactersOf(element)])];
  if (name === 'surd') return [];
  const parts = childElements(element).flatMap(fromMathJax);
  const isSvg = element.tag === 'g';
  if (name === 'texatom') return [createElement('mrow', parts)];
  // In HTML, a `munderover` draws its base and its lower limit as a `munder`.
  if (!MATHML_ELEMENTS.has(name) || (element.parent?.parent?.tag === 'mjx-munderover' && name === 'munder'))
    return parts;
  if (name === 'msqrt') return [createElement(name, isSvg ? parts.slice(0, -1) : parts)];
  if (name === 'mroot') return [createElement(name, isSvg ? parts.slice(0, 2) : parts.reverse())];
  const order = (isSvg ? SVG_ORDER : HTML_ORDER)[name];
  // Limits are drawn as scripts when the formula stands in a line of text.
  const drawnAs = element.attributes.limits === 'false' ? SVG_ORDER[name === 'munderover' ? 'msubsup' : ''] : order;
  return [createElement(name, drawnAs?.flatMap((index) => parts[index] ?? []) ?? parts)];
}

/** Each glyph names its code point, in `data-c` or in a class such as `mjx-c1D465`. */
function charactersOf(element: PageElement): string {
  const { class: classes = '', 'data-c': written } = element.attributes;
  const code = Number.parseInt(written ?? /\bmjx-c([\dA-F]+)\b/.exec(classes)?.[1] ?? '', 16);
  if (code >= 0x20 && code <= 0x10ffff) return String.fromCodePoint(code).normalize('NFKC');
  return element.children.map((child) => (isElement(child) ? charactersOf(child) : child)).join('');
}

const isKatexLayout = classTest('katex-html');
const isStack = classTest('vlist');
const hasLowerPart = classTest('vlist-t2');
const KATEX_STRUCTURE = /(?:^|\s)(?:katex-)?(mfrac|msupsub|sqrt|op-limits|mtable)(?:\s|$)/;

/** The MathML of a formula that KaTeX drew. */
export function katexToMathml(rendering: PageElement): PageElement | undefined {
  const layout = findWithin(rendering, 2, ({ attributes }) => isKatexLayout(attributes));
  return layout && createElement('math', fromKatex(layout));
}

function fromKatex(parent: PageElement): PageElement[] {
  const parts: PageElement[] = [];
  for (const child of parent.children) {
    if (!isElement(child)) {
      const text = child.replaceAll('\u200b', '').trim();
      if (text) parts.push(createElement(/^[\d.]+$/.test(text) ? 'mn' : /^\p{L}/u.test(text) ? 'mi' : 'mo', [text]));
      continue;
    }
    const structure = KATEX_STRUCTURE.exec(child.attributes.class ?? '')?.[1];
    if (structure === 'msupsub') parts.push(scripted(parts.pop() ?? createElement('mrow'), child));
    else if (structure) parts.push(stacked(structure, child));
    else {
      const inner = fromKatex(child);
      const [first, last] = [inner[0], parts.at(-1)];
      if (inner.length > 1) parts.push(createElement('mrow', inner));
      // KaTeX may draw each digit of a number by itself.
      else if (first?.tag === 'mn' && last?.tag === 'mn') last.children = [rawText(last) + rawText(first)];
      else if (first) parts.push(first);
    }
  }
  return parts;
}

/** The stacks directly in a structure, each as its layers from the bottom up. */
function stacksOf(structure: PageElement): PageElement[][] {
  return findAll(structure, ({ attributes }) => isStack(attributes))
    .map((stack) => childElements(stack).map(fromKatex))
    .map((layers) => layers.filter((parts) => parts.length > 0).map((parts) => createElement('mrow', parts)))
    .filter((layers) => layers.length > 0);
}

function scripted(base: PageElement, scripts: PageElement): PageElement {
  const layers = stacksOf(scripts).flat();
  const isLow = childElements(scripts).some(({ attributes }) => hasLowerPart(attributes));
  return createElement(layers.length > 1 ? 'msubsup' : isLow ? 'msub' : 'msup', [base, ...layers]);
}

function stacked(structure: string, element: PageElement): PageElement {
  const stacks = stacksOf(element);
  const layers = stacks.flat();
  if (structure === 'mfrac') return createElement('mfrac', layers.reverse());
  if (structure === 'sqrt') return createElement(layers.length > 1 ? 'mroot' : 'msqrt', layers.reverse());
  if (structure === 'op-limits') {
    const [under, ...rest] = layers;
    const parts = [...rest.slice(0, 1), ...(under ? [under] : []), ...rest.slice(1)];
    return createElement(parts.length > 2 ? 'munderover' : 'munder', parts);
  }
  // A table is drawn as one stack for each column, from the top down.
  const rows: PageElement[] = [];
  for (const column of stacks) {
    column.forEach((cell, row) => (rows[row] ??= createElement('mtr')).children.push(createElement('mtd', [cell])));
  }
  return createElement('mtable', rows);
}
