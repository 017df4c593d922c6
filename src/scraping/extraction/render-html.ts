import { isElement, type PageElement, type PageNode, tagSet } from './page-tree.js';

const VOID = tagSet('br hr img source col wbr');
const KEPT_ATTRIBUTES = ['href', 'src', 'srcset', 'alt', 'title', 'colspan', 'rowspan', 'start', 'datetime', 'dir'];

const escape = (text: string): string => text.replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`);

/** The markup inside an element. It is not safe to show until it has been sanitised. */
export function renderHtml(root: PageElement): string {
  const parts: string[] = [];
  const visit = (node: PageNode): void => {
    if (!isElement(node)) return void parts.push(escape(node));
    parts.push(`<${node.tag}`);
    for (const name of KEPT_ATTRIBUTES) {
      const value = node.attributes[name];
      if (value !== undefined) parts.push(` ${name}="${escape(value)}"`);
    }
    parts.push('>');
    node.children.forEach(visit);
    if (!VOID.has(node.tag)) parts.push(`</${node.tag}>`);
  };
  root.children.forEach(visit);
  return parts.join('');
}
