import { isBlock, isElement, type PageElement, type PageNode, rawText } from '../dom/page-tree.js';

/** Plain text with a blank line between paragraphs, a line for each list item or row, and a tab between cells. */
export function renderText(root: PageElement): string {
  const parts: string[] = [];
  let gap = '';
  const separate = (wanted: string): void => {
    if (GAPS.indexOf(wanted) > GAPS.indexOf(gap)) gap = wanted;
  };
  const write = (text: string): void => {
    if (text === '') return;
    parts.push(parts.length > 0 ? gap + text : text);
    gap = '';
  };
  const visit = (node: PageNode): void => {
    if (!isElement(node)) {
      const text = node.replace(/\s+/g, ' ');
      if (text.startsWith(' ')) separate(' ');
      write(text.trim());
      if (text.endsWith(' ')) separate(' ');
    } else if (node.tag === 'br') {
      separate(gap === '\n' ? '\n\n' : '\n');
    } else {
      const around = gapAround(node);
      separate(around);
      if (node.tag === 'pre') write(rawText(node).replace(/^\n+/, '').trimEnd());
      else node.children.forEach(visit);
      separate(around);
    }
  };
  visit(root);
  return parts.join('');
}

/** From the narrowest to the widest: where two meet, the wider stands. */
const GAPS = ['', ' ', '\t', '\n', '\n\n'];

function gapAround(element: PageElement): string {
  if (element.tag === 'td' || element.tag === 'th') return '\t';
  if (/^(?:li|tr|dt|dd|thead|tbody|tfoot)$/.test(element.tag)) return '\n';
  return isBlock(element) ? '\n\n' : '';
}
