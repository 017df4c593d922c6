import { createRequire } from 'node:module';
import type * as mathmlToLatex from 'mathml-to-latex';
import { singleSpaced } from '../characters.js';
import { classTest, MATHML_TOKENS } from '../elements.js';
import { findAll, isElement, type PageElement, rawText, serialise } from '../tree.js';

export interface Formula {
  tex: string;
  /** Whether it stands on a line of its own. */
  isDisplayed: boolean;
}

/** Past these, MathML is not converted, and only its tokens are given. */
const MAX_MATHML = { length: 100_000, depth: 40 };
const isFormulaImage = classTest('latex tex math equation ql-img-\\w+-\\w+ mwe-math-fallback-image-\\w+');
const FORMULA_SERVICE =
  /latex\.php\?|\/\/latex\.codecogs\.com\/|\/(?:mimetex|mathtex)\.cgi\?|\/media\/math\/render\/|[?&]cht=tx\b/;
const NUMBERED = '(?:equation|align|alignat|gather|multline|eqnarray)\\*?';
/** Each kind of body ends at the next opening delimiter, so that a text of those alone is read in linear time. */
const DELIMITED = new RegExp(
  [
    String.raw`\\\((?<inline>(?:[^\\]|\\[^()]){1,5000})\\\)`,
    String.raw`\\\[(?<bracketed>(?:[^\\]|\\[^[\]]){1,5000})\\\]`,
    String.raw`\$\$(?<displayed>(?:[^\\$]|\\.){1,5000})\$\$`,
    // Prices are told from formulas as Pandoc does: by a space inside the signs, or a digit after them.
    String.raw`\$(?<dollars>(?!\s)(?:[^\\$]|\\.){1,500})(?<!\s)\$(?!\d)`,
    String.raw`(?<environment>\\begin\{${NUMBERED}\}(?:(?!\\begin\{${NUMBERED}\}).){1,5000}?\\end\{${NUMBERED}\})`,
  ]
    .map((pattern) => String.raw`(?<!\\)${pattern}`)
    .join('|'),
  'gs',
);
const require = createRequire(import.meta.url);
const converted = new WeakMap<PageElement, string>();

/** The formula that a `math` element or an image stands for: in the page's own TeX if it has that. */
export function formulaOf(element: PageElement): Formula | undefined {
  const { tag, attributes } = element;
  if (tag === 'math') {
    const tex = (!isSpoken(attributes.alttext) && attributes.alttext) || converted.get(element) || convert(element);
    converted.set(element, tex);
    return { tex: onOneLine(tex), isDisplayed: attributes.display === 'block' };
  }
  const alt = tag === 'img' && attributes.alt?.trim();
  if (!alt || isSpoken(alt)) return undefined;
  if (!isFormulaImage(attributes) && !FORMULA_SERVICE.test(attributes.src ?? '') && !/\\[a-z]+\{|^\$.+\$$/s.test(alt)) {
    return undefined;
  }
  const [only, ...others] = splitAtFormulas(alt);
  if (typeof only === 'object' && others.length === 0) return only;
  return { tex: onOneLine(withoutStyleCommand(alt)), isDisplayed: /display/.test(attributes.class ?? '') };
}

/** MediaWiki wraps every formula in a command that only sets its size. */
export const withoutStyleCommand = (tex: string): string =>
  tex.replace(/^\{\\(?:display|text)style (.*)\}$/s, '$1').trim();

/** An alternative text may also be a description, such as "x squared", or a stock phrase. */
const isSpoken = (text = ''): boolean => !/[\\^_{=+]/.test(text) && /[a-z]{4}/i.test(text);

/** A text as its plain parts and the TeX between them, which a script of the page was to render. */
export function splitAtFormulas(text: string): (string | Formula)[] {
  const parts: (string | Formula)[] = [];
  let end = 0;
  for (const match of /[$\\]/.test(text) ? text.matchAll(DELIMITED) : []) {
    const { inline, bracketed, displayed, dollars, environment } = match.groups ?? {};
    const tex = inline ?? bracketed ?? displayed ?? dollars ?? environment ?? '';
    // Brackets that were escaped once too often, as in `\[1\]`, and the price classes of restaurants are no formulas.
    if (!tex.trim() || ((bracketed ?? displayed) && isSpoken(tex)) || /^[\d\s,]+$/.test(bracketed ?? '')) continue;
    parts.push(text.slice(end, match.index), { tex: onOneLine(tex), isDisplayed: (inline ?? dollars) === undefined });
    end = match.index + match[0].length;
  }
  return [...parts, text.slice(end)].filter((part) => part !== '');
}

/** A comment runs to the end of its line, so it must go before lines are joined. */
function onOneLine(tex: string): string {
  const lines = tex.split('\n');
  return singleSpaced(
    lines.map((line, index) => (index < lines.length - 1 ? line.replace(/(?<!\\)%.*/, '') : line)).join(' '),
  );
}

function convert(math: PageElement): string {
  const isDeep = (element: PageElement, levels: number): boolean =>
    levels === 0 || element.children.some((child) => isElement(child) && isDeep(child, levels - 1));
  const markup = isDeep(math, MAX_MATHML.depth) ? undefined : serialise([math]);
  // Few documents have MathML, so a thread loads the library only when it meets some.
  const { MathMLToLaTeX } = require('mathml-to-latex') as typeof mathmlToLatex;
  try {
    if (markup && markup.length <= MAX_MATHML.length) return MathMLToLaTeX.convert(markup);
  } catch {
    // The library refuses MathML in which an element has the wrong number of children.
  }
  return findAll(math, ({ tag }) => MATHML_TOKENS.has(tag))
    .map(rawText)
    .join(' ');
}
