import { type Formula, splitAtFormulas } from '../../../../platform/html/text/tex.js';
import { createElement, isElement, type PageNode } from '../../../../platform/html/tree.js';

/** Texts never hold this character, so it can stand for a line break. */
const BREAK = '\0';

/** Siblings with the TeX in their text as formulas. A blog's editor puts a `br` between the lines of one. */
export function withFormulas(nodes: PageNode[]): (PageNode | Formula)[] {
  if (!nodes.some((node) => !isElement(node) && /[$\\]/.test(node))) return nodes;
  const runs: PageNode[] = [];
  for (const node of nodes) {
    const text = isElement(node) ? (node.tag === 'br' ? BREAK : undefined) : node;
    const last = runs.at(-1);
    if (text !== undefined && typeof last === 'string') runs[runs.length - 1] = last + text;
    else runs.push(text ?? node);
  }
  return runs
    .flatMap<PageNode | Formula>((run) => (isElement(run) ? run : splitAtFormulas(run)))
    .flatMap<PageNode | Formula>((part) => {
      if (typeof part !== 'string')
        return 'tex' in part ? { ...part, tex: part.tex.replace(/ ?\0[\0 ]*/g, ' ').trim() } : part;
      return part.split(/(\0)/).map((piece) => (piece === BREAK ? createElement('br') : piece));
    });
}

/**
 * A formula between dollar signs. A reader of Markdown may not know formulas, so whatever it would take for a tag, a
 * link, code or the end of a cell is spelt in another way that means the same in TeX.
 */
export function markdownTex({ tex, isDisplayed }: Formula, isInTable: boolean): string {
  const safe = tex
    .replace(/<(?![\s=]|\\)/g, '< ')
    .replace(/\](?=[(:])/g, '] ')
    .replaceAll('[^', '[ ^')
    .replace(/\\?`/g, '\\lq ');
  const fitted = isInTable ? safe.replaceAll('\\|', '\\Vert ').replaceAll('|', '\\vert ').trim() : safe.trim();
  return isDisplayed ? `$$${fitted}$$` : `$${fitted}$`;
}
