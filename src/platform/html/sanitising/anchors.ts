import { createHash } from 'node:crypto';
import type { Origin } from '../addresses.js';
import { findOwnLinks } from '../own-links.js';
import { type PageElement, walk } from '../tree.js';

/**
 * Gives new ids to the elements that the content's own links lead to, points those links at them, and takes all other
 * ids away. No part of an id is the publisher's, so none can clash with a name of the host page or of other content.
 */
export function assignAnchors(root: PageElement, origin: Origin, scope: string): Set<string> {
  const links = findOwnLinks(root, origin);
  const prefix = `feedlog-${createHash('sha256').update(`${origin.pageUrl} ${scope}`).digest('hex').slice(0, 10)}`;
  const ids = new Map<PageElement, string>();
  for (const { link, target } of links) {
    if (!ids.has(target)) ids.set(target, `${prefix}-${ids.size + 1}`);
    link.attributes.href = `#${ids.get(target)}`;
  }
  walk(root, (element) => {
    if (element.attributes.id !== undefined || ids.has(element)) element.attributes.id = ids.get(element);
    return true;
  });
  return new Set(ids.values());
}
