import { findAll, isHeading, type Page, type PageElement, rawText } from '../../../platform/html/tree.js';
import { roleOf } from './main-content/measuring/boilerplate.js';
import { renderText } from './rendering/render-text.js';

const LONGEST_SHELL = 200;
const MOUNT_POINT = /^_*(?:root|app|application|next|nuxt|gatsby|svelte|mount)$|[-_](?:root|app)$/i;
const PLACEHOLDER =
  /^(?:loading|please wait|one moment)(?:\b.{0,30}(?:\.\.\.|…)|(?: \w+)?\W*)$|\b(?:enable|turn on|requires?|needs?|without) javascript|javascript (?:is |must be )(?:required|disabled|enabled)/im;

const runsCode = ({ tag, attributes: { type } }: PageElement): boolean =>
  tag === 'script' && (!type || /script|module/i.test(type));

/** Whether a page has next to no content, together with a sign that its scripts would bring some. */
export function isEmptyShell({ root, elements }: Page, content: PageElement, text: string): boolean {
  const scripts = text.length > LONGEST_SHELL ? [] : elements.filter(runsCode);
  if (scripts.length === 0) return false;
  if (PLACEHOLDER.test(text)) return true;
  if (text === '' && findAll(content, ({ tag }) => tag === 'img').length === 0) return true;

  const code = scripts.map(rawText).join('\n');
  const lookups = code.matchAll(/(?:getElementById|querySelector|\$)\(\s*['"`]#?([\w-]+)['"`]/g);
  const filledByScripts = new Set(Array.from(lookups, ([, name]) => name));
  const headings = findAll(content, isHeading).map(rawText).join('');
  const onlyHeadings = text.replace(/\s/g, '') === headings.replace(/\s/g, '');
  if (onlyHeadings && /document\.write|document\.body\.(?:innerHTML|append|insertAdjacent)/.test(code)) return true;

  const isLookedUp = ({ attributes: { id } }: PageElement): boolean => filledByScripts.has(id);
  if (
    /\.(?:innerHTML|innerText|textContent)\s*=/.test(code) &&
    findAll(root, isLookedUp).some((box) => renderText(box) === text)
  )
    return true;

  return elements.some((element) => {
    const { tag, attributes, children } = element;
    if (!/^(?:div|p|main|section|article|ul)$|-(?:root|app)$/.test(tag)) return false;
    if (children.some((child) => typeof child !== 'string' || child.trim() !== '')) return false;
    const role = roleOf(element);
    if (role !== null && role !== 'content') return false;
    const id = attributes.id ?? '';
    const isMain = tag === 'main' || tag === 'article' || /-(?:root|app)$/.test(tag);
    return isMain || MOUNT_POINT.test(id) || filledByScripts.has(id) || (onlyHeadings && id !== '');
  });
}
