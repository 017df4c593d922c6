import { unescape } from 'node:querystring';
import { type Origin, ownFragment } from './addresses.js';
import { type PageElement, walk } from './tree.js';

export interface OwnLink {
  link: PageElement;
  target: PageElement;
  /** Whether the target comes after the link. */
  leadsForward: boolean;
}

/** The links under `root` that lead to an element under it, in document order. */
export function findOwnLinks(root: PageElement, origin: Origin): OwnLink[] {
  const targets = new Map<string, { target: PageElement; position: number }>();
  const links: { link: PageElement; position: number }[] = [];
  let position = 0;
  walk(root, (element) => {
    const { tag, attributes } = element;
    position++;
    for (const name of [attributes.id, tag === 'a' ? attributes.name : undefined]) {
      if (name && !targets.has(name)) targets.set(name, { target: element, position });
    }
    if (tag === 'a' && attributes.href?.includes('#')) links.push({ link: element, position });
    return true;
  });
  return links.flatMap(({ link, position }) => {
    const fragment = ownFragment(link.attributes.href, origin);
    const found = fragment && (targets.get(fragment) ?? targets.get(unescape(fragment)));
    return found ? [{ link, target: found.target, leadsForward: found.position > position }] : [];
  });
}
