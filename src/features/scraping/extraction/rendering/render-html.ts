import { escapeAttribute, escapeText } from '../../../../platform/html/characters.js';
import { VOID_ELEMENTS } from '../../../../platform/html/elements.js';
import { isElement, type PageElement, type PageNode } from '../dom/page-tree.js';

/** An element as markup. It is not safe to show until it has been sanitised. */
export function renderHtml(root: PageElement): string {
  let html = '';
  const visit = (node: PageNode): void => {
    if (!isElement(node)) {
      html += escapeText(node);
      return;
    }
    html += `<${node.tag}`;
    for (const [name, value = ''] of Object.entries(node.attributes)) html += ` ${name}="${escapeAttribute(value)}"`;
    html += '>';
    node.children.forEach(visit);
    if (!VOID_ELEMENTS.has(node.tag)) html += `</${node.tag}>`;
  };
  visit(root);
  return html;
}
