import { classTest } from '../../elements.js';
import type { Rule } from '../../rule.js';
import {
  append,
  type Attributes,
  findWithin,
  isBlank,
  isElement,
  type PageElement,
  type PageNode,
  rawText,
  replaceAll,
  setChildren,
  textWithin,
  walk,
} from '../../tree.js';
import { katexToMathml, mathJaxToMathml } from './from-layout.js';
import { isMathTag, parseMathml, plainMathml } from './mathml.js';

const MATHJAX_2 = 'MathJax(?:_(?:Preview|Display|SVG|SVG_Display|CHTML|MathML|PHTML))? MJXc-display';
const isMathJax2 = classTest(MATHJAX_2);
/** These hold one formula, often several times over: as MathML for screen readers, and as HTML or an image to see. */
const isRendering = classTest(`${MATHJAX_2} katex katex-display mwe-math-element`);
const isDisplayed = classTest('katex-display MathJax_Display MathJax_SVG_Display MJXc-display display math-display');
/** These hold bare TeX, for a script to render. */
const isTexHolder = classTest('math math-inline math-display katex-eq');
const mayBeSign = classTest(`${MATHJAX_2} katex(?:-display|-eq)? mwe-math-element math(?:-inline|-display)?`);

const texInAttribute = (attributes: Attributes): string | undefined =>
  attributes['data-tex'] ?? attributes['data-latex'] ?? attributes['data-formula'];

const isMathScript = (tag: string, { type }: Attributes): boolean => tag === 'script' && !!type?.startsWith('math/');

/** Each formula becomes one `math` element, with any TeX in `alttext`. Without MathML it becomes TeX between delimiters. */
export const formulas: Rule = {
  isSign: (tag, attributes) =>
    isMathTag(tag) ||
    tag === 'mjx-container' ||
    isMathScript(tag, attributes) ||
    mayBeSign(attributes) ||
    texInAttribute(attributes) !== undefined,
  rewrite(root) {
    readScripts(root);
    walk(root, (element) => (readScripts(element), true));
    replaceAll(root, (element) => {
      const formula = formulaOf(element);
      return formula === undefined ? undefined : [formula];
    });
  },
};

const delimited = (tex: string, isBlock: boolean): string => (isBlock ? `\\[${tex.trim()}\\]` : `\\(${tex.trim()}\\)`);

/** The attributes that hold TeX have other uses too, so they count only on an element with nothing else to read. */
const isDrawing = (node: PageNode): boolean =>
  isElement(node) ? /^(?:svg|img|mjx-container)$/.test(node.tag) || isRendering(node.attributes) : isBlank(node);

function formulaOf(element: PageElement): PageNode | undefined {
  const { tag, attributes } = element;
  if (isMathTag(tag)) {
    const math = plainMathml(element);
    const { alttext, display } = math.attributes;
    return math.children.length > 0 ? math : alttext ? delimited(alttext, display === 'block') : '';
  }
  const isBlock = isDisplayed(attributes) || /^(?:true|block)$/.test(attributes.display ?? '');
  const source = texInAttribute(attributes)?.trim();
  if (
    tag === 'mjx-container' ||
    isRendering(attributes) ||
    (source && tag !== 'img' && element.children.every(isDrawing))
  ) {
    const math = mathmlOf(element);
    if (!math) return source ? delimited(source, isBlock || tag !== 'span') : undefined;
    if (isBlock) math.attributes.display = 'block';
    math.attributes.alttext ??= source;
    return math;
  }
  if (!isTexHolder(attributes) || !/^(?:span|div)$/.test(tag) || element.children.some(isElement)) return undefined;
  const tex = rawText(element).trim();
  const isBare = /[\\^_]/.test(tex) && !/^(?:\$|\\[([]|\\begin\b)/.test(tex);
  if (isBare) element.children = [delimited(tex, isBlock || tag === 'div')];
  return undefined;
}

function mathmlOf(rendering: PageElement): PageElement | undefined {
  const written = findWithin(rendering, 2, ({ attributes }) => !!attributes['data-mathml'])?.attributes['data-mathml'];
  const math =
    findWithin(rendering, 5, ({ tag }) => isMathTag(tag)) ??
    (written ? parseMathml(written) : (mathJaxToMathml(rendering) ?? katexToMathml(rendering)));
  return math && plainMathml(math);
}

/** MathJax 2 keeps a formula's source in a script, and puts its preview and its rendering just before that. */
function readScripts(parent: PageElement): void {
  if (!parent.children.some((child) => isElement(child) && isMathScript(child.tag, child.attributes))) return;
  const children: PageNode[] = [];
  for (const child of parent.children) {
    if (isElement(child) && isMathScript(child.tag, child.attributes)) {
      const rendered = takeRenderings(children).map(mathmlOf).find(Boolean);
      append(children, formulaOfScript(child, rendered));
    } else append(children, child);
  }
  setChildren(parent, children);
}

function takeRenderings(nodes: PageNode[]): PageElement[] {
  const isTaken = (node: PageNode): boolean => isElement(node) && isMathJax2(node.attributes);
  const tail = nodes.splice(nodes.findLastIndex((node) => !isTaken(node) && !isBlank(node)) + 1);
  if (typeof tail[0] === 'string') nodes.push(tail[0]);
  return tail.filter(isElement);
}

function formulaOfScript(script: PageElement, rendered: PageElement | undefined): PageNode {
  const { type = '' } = script.attributes;
  const source = textWithin(script, 1).replace(/(?:% ?)?<!\[CDATA\[|(?:% ?)?\]\]>/g, '');
  if (type.startsWith('math/mml')) return rendered ?? parseMathml(source) ?? '';
  if (!type.startsWith('math/tex')) return rendered ?? source;
  const isBlock = type.includes('display');
  if (!rendered) return delimited(source, isBlock);
  rendered.attributes.alttext = source.trim();
  if (isBlock) rendered.attributes.display = 'block';
  return rendered;
}
