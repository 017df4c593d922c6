import { MATHML_ELEMENTS, MATHML_TOKENS } from '../../elements.js';
import { withoutStyleCommand } from '../../text/tex.js';
import {
  childElements,
  createElement,
  findWithin,
  isElement,
  type PageElement,
  type PageNode,
  PageTooComplex,
  parseTree,
  rawText,
} from '../../tree.js';

const LIMITS = { maxDepth: 100, maxElements: 10_000 };

/** In XHTML, MathML may have a namespace prefix, as in `m:math`. */
const localName = (tag: string): string => tag.slice(tag.indexOf(':') + 1);

export const isMathTag = (tag: string): boolean => tag === 'math' || tag.endsWith(':math');

/** The `math` element in some markup, unless that is too large for a formula. */
export function parseMathml(markup: string): PageElement | undefined {
  try {
    return findWithin(parseTree(markup, LIMITS).root, 1, ({ tag }) => isMathTag(tag));
  } catch (error) {
    if (error instanceof PageTooComplex) return undefined;
    throw error;
  }
}

/**
 * A formula in the MathML that browsers show. Its TeX moves from an annotation to `alttext`, since an app that does not
 * know MathML would show the annotation too.
 */
export function plainMathml(math: PageElement): PageElement {
  const annotation = findWithin(
    math,
    3,
    ({ tag, attributes }) => localName(tag) === 'annotation' && /tex$/i.test(attributes.encoding ?? ''),
  );
  const source = (annotation ? rawText(annotation) : math.attributes.alttext)?.trim();
  const alttext = withoutStyleCommand(source ?? '') || undefined;
  const isBlock = math.attributes.display === 'block' || math.attributes.mode === 'display';
  return createElement('math', math.children.flatMap(convert), { display: isBlock ? 'block' : undefined, alttext });
}

const operator = (sign: string): PageElement[] => (sign ? [createElement('mo', [sign])] : []);

function convert(node: PageNode): PageElement[] {
  if (!isElement(node)) return node.trim() ? [createElement('mtext', [node.trim()])] : [];
  const { attributes } = node;
  const tag = localName(node.tag);
  if (/^(?:annotation|annotation-xml|script|style)$/.test(tag)) return [];
  if (MATHML_TOKENS.has(tag)) return [createElement(tag, [rawText(node)], attributes)];
  if (tag === 'ci' || tag === 'cn') return [createElement(tag === 'ci' ? 'mi' : 'mn', [rawText(node)])];
  if (tag === 'apply') return applied(childElements(node));
  const children = node.children.flatMap(convert);
  if (tag === 'mfenced') return fenced(children, attributes.open, attributes.close, attributes.separators);
  if (tag === 'maction') return children.slice(0, 1);
  // The first cell of a labelled row is the equation's number.
  if (tag === 'mlabeledtr') return [createElement('mtr', [...children.slice(1), ...children.slice(0, 1)])];
  if (MATHML_ELEMENTS.has(tag) && tag !== 'math') return [createElement(tag, children, attributes)];
  return children.length > 1 ? [createElement('mrow', children)] : children;
}

/** Chromium does not know `mfenced`, and would show its content without brackets or commas. */
function fenced(items: PageElement[], open = '(', close = ')', separators = ','): PageElement[] {
  const signs = [...separators.replace(/\s/g, '')];
  const separated = items.flatMap((item, index) =>
    index === 0 ? [item] : [...operator(signs[index - 1] ?? signs.at(-1) ?? ''), item],
  );
  return [createElement('mrow', [...operator(open), ...separated, ...operator(close)])];
}

/** Browsers do not show content MathML, so an operation is written as a call: `divide(1, 2)`. */
function applied([operation, ...operands]: PageElement[]): PageElement[] {
  if (!operation) return [];
  const name = operation.children.length > 0 ? convert(operation) : [createElement('mi', [localName(operation.tag)])];
  return [createElement('mrow', [...name, ...fenced(operands.flatMap(convert))])];
}
