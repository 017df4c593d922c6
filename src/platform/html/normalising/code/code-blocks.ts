import { classTest } from '../../elements.js';
import type { Rule } from '../../rule.js';
import { cellsOf, rowsOf } from '../../tables.js';
import {
  childElements,
  createElement,
  findWithin,
  isBlank,
  isElement,
  type PageElement,
  type PageNode,
  rawText,
  replaceAll,
  textWithin,
} from '../../tree.js';
import { isGutter, isGutterClass, isNumbering, linesOf } from './code-lines.js';
import { dropThemeCopies, labelTabs } from './code-variants.js';
import { clearFrames, dropCopyButtons } from './code-frames.js';

const WIDGETS = 'syntaxhighlighter dp-highlighter crayon-syntax urvanov-syntax-highlighter-syntax CodeMirror cm-editor';
const LINE_HOLDERS =
  'crayon-pre urvanov-syntax-highlighter-pre CodeMirror-code cm-content dp-\\w+ codecolorer geshifilter';
const CODE_LINES = 'code-line cm-line token-line ec-line crayon-line ace_line view-line';
/** A widget has toolbars and hidden copies around the element that holds its lines. */
const isWidget = classTest(WIDGETS);
const isLineHolder = classTest(LINE_HOLDERS);
const isCodeLine = classTest(CODE_LINES);
const isHidden = classTest('hidden');
const isLine = classTest('line');
const isGeshiLine = classTest('de[12]');
const mayBeSign = classTest(`${WIDGETS} ${LINE_HOLDERS} ${CODE_LINES} line`);
const LANGUAGE =
  /(?:\blang(?:uage)?[-:]|\bbrush: ?|\bhighlight-(?:source-)?|\bsourceCode |^syntaxhighlighter +(?:nogutter +)?)([\w+#-]+)/;

/** Each example becomes one `pre`, with its lines as text, its language as a class, and no line numbers. */
export const codeBlocks: Rule = {
  isSign: (tag, attributes, parentTag) =>
    tag === 'pre' ||
    (tag === 'br' && parentTag === 'code') ||
    (tag === 'code' && keepsLines(attributes.style)) ||
    (parentTag === 'li' && isGeshiLine(attributes)) ||
    (tag === 'td' && isGutterClass(attributes)) ||
    (tag === 'div' && (mayBeSign(attributes) || isStyledAsCode(attributes.style))),
  rewrite(root) {
    dropCopyButtons(root);
    dropThemeCopies(root);
    replaceAll(root, (element) => {
      const blocks = blocksOf(element);
      // A parser would end a paragraph where the block starts.
      if (blocks && element.parent?.tag === 'p') element.parent.tag = 'div';
      return blocks;
    });
    labelTabs(root);
    clearFrames(root);
  },
};

const keepsLines = (style = ''): boolean => style !== '' && /white-space\s*:\s*pre(?:-wrap)?\s*(?:;|$)/.test(style);
/** Editors put this on code that is copied from them. */
const isStyledAsCode = (style = ''): boolean => keepsLines(style) && /monospace/i.test(style);
const isCode = ({ tag }: PageElement): boolean => tag === 'pre' || tag === 'code';
const asLine = (element: PageElement): PageElement => ({ ...element, tag: 'div' });

function blocksOf(element: PageElement): PageNode[] | undefined {
  const { tag, attributes, children } = element;
  if (tag === 'pre') return isGutterBeside(element) ? [] : blocksOfPre(element);
  if (tag === 'table') return blocksOfTable(element);
  if (tag === 'code') return hasLines(element) ? [codeBlock(element, children)] : undefined;
  if (tag === 'ol') return isGeshiList(element) ? [codeBlock(element, children)] : undefined;
  if (tag !== 'div') return undefined;
  if (isWidget(attributes)) {
    const holder = findWithin(element, 8, (each) => each !== element && isLineHolder(each.attributes));
    return [codeBlock(element, (holder ?? element).children)];
  }
  const isBlock = isLineHolder(attributes) || isStyledAsCode(attributes.style) || holdsOnlyLines(element);
  return isBlock ? [codeBlock(element, children)] : isGutterBeside(element) ? [] : undefined;
}

/** Line numbers in a box of their own, which is one of the few children of a frame around code. */
function isGutterBeside(element: PageElement): boolean {
  const siblings = element.parent?.children ?? [];
  if (siblings.length > 12 || !isGutter(element)) return false;
  return siblings.some(
    (sibling) => sibling !== element && findWithin(sibling, 1, isCode) && isElement(sibling) && !isNumbering(sibling),
  );
}

/** GeSHi numbers lines with a list, and each site wraps that in a class of its own. */
function isGeshiList(list: PageElement): boolean {
  const items = childElements(list);
  return items.length > 0 && items.every((item) => findWithin(item, 1, ({ attributes }) => isGeshiLine(attributes)));
}

function hasLines(code: PageElement): boolean {
  const breaks =
    keepsLines(code.attributes.style) || childElements(code).some(({ tag }) => tag === 'br' || tag === 'div');
  return breaks && (textWithin(code, 4).trim().includes('\n') || holdsOnlyLines(code));
}

/** Verse also has a `line` class, so that one counts only in something that is named like code. */
function holdsOnlyLines(element: PageElement): boolean {
  const isNamedCode = (): boolean =>
    element.tag === 'code' ||
    /code|highlight|syntax|fragment/i.test(`${element.attributes.class} ${element.parent?.attributes.class}`);
  const isOneLine = (node: PageNode): boolean =>
    isElement(node) && (isCodeLine(node.attributes) || isLine(node.attributes)) && node.tag === 'div';
  if (!element.children.some(isOneLine) || !element.children.every((node) => isOneLine(node) || isBlank(node)))
    return false;
  return childElements(element).some(({ attributes }) => isCodeLine(attributes)) || isNamedCode();
}

/** Several `code` elements in one `pre` are variants of an example, or else its lines. */
function blocksOfPre(pre: PageElement): PageNode[] {
  const parts = childElements(pre).filter(({ tag }) => tag === 'code');
  const isOnlyParts = pre.children.every((node) =>
    isElement(node) ? node.tag !== 'span' && node.tag !== 'br' : isBlank(node) && node.includes('\n'),
  );
  if (parts.length < 2 || !isOnlyParts) return [codeBlock(pre, pre.children)];
  const areVariants =
    parts.some((part) => rawText(part).trim().includes('\n')) ||
    (parts.every((part) => LANGUAGE.test(part.attributes.class ?? '')) &&
      new Set(parts.map(({ attributes }) => attributes.class)).size > 1);
  if (areVariants) return parts.map((part) => codeBlock(part, part.children));
  return [codeBlock(pre, parts.map(asLine))];
}

/** A table with line numbers in one column and code in the last, in a single row or in a row for each line. */
function blocksOfTable(table: PageElement): PageNode[] | undefined {
  const rows = rowsOf(table).map(cellsOf);
  const isNumberedCode = (cells: PageElement[]): boolean => {
    const [first, last] = [cells[0], cells.at(-1)];
    if (!first || !last || first === last || !cells.slice(0, -1).every(isNumbering)) return false;
    if (isGutterClass(first.attributes))
      return /code/.test(last.attributes.class ?? '') || !!findWithin(last, 4, isCode);
    const holdsPre = (cell: PageElement): boolean => !!findWithin(cell, 4, ({ tag }) => tag === 'pre');
    const isColumn = holdsPre(first) || childElements(first).length > 1 || /\d\s+\d/.test(textWithin(first, 6));
    return rows.length === 1 && isColumn && holdsPre(last);
  };
  if (rows.length === 0 || !rows.every(isNumberedCode)) return undefined;
  const lines = rows.flatMap((cells) => cells.slice(-1)).map(asLine);
  const captions = childElements(table).filter(({ tag }) => tag === 'caption');
  return [...captions.map(({ children }) => createElement('p', children)), codeBlock(table, lines)];
}

function codeBlock(source: PageElement, content: PageNode[]): PageElement {
  const inner = content.map((node) => findWithin(node, 4, ({ tag }) => tag === 'code')).find(Boolean);
  const language = languageOf([inner, source, source.parent, source.parent?.parent]);
  const lines = linesOf(content);
  const isPlainText = source.tag === 'pre' && !inner && !language;
  const { id, hidden, style, dir } = source.attributes;
  const code = isPlainText ? lines : [createElement('code', lines, { class: language && `language-${language}` })];
  return createElement('pre', code, { id, hidden: isHidden(source.attributes) ? '' : hidden, style, dir });
}

function languageOf(elements: (PageElement | null | undefined)[]): string | undefined {
  for (const element of elements) {
    const { class: classes = '', 'data-lang': lang, 'data-language': language } = element?.attributes ?? {};
    // Further out, a language is more likely that of the prose.
    if (element && /^(?:html|body|main|article|section)$/.test(element.tag)) break;
    const name =
      LANGUAGE.exec(classes.slice(0, 500))?.[1] ?? language ?? lang ?? element?.attributes['data-tagsearch-lang'];
    if (name && /^[\w+#-]{1,30}$/.test(name)) return name.toLowerCase();
  }
  return undefined;
}
