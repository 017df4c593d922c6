import { lineage, type PageElement, walk } from '../../../../platform/html/tree.js';

/** The outermost elements under `parent` that end before `end`. If `start` comes before `end`, only those after it. */
export function findPreceding(parent: PageElement, end: PageElement, start?: PageElement): PageElement[] {
  const ancestors = new Set([...lineage(end), ...lineage(start)]);
  let found: PageElement[] = [];
  let reachedEnd = false;
  walk(parent, (element) => {
    reachedEnd ||= element === end;
    if (reachedEnd) return false;
    if (element === start) found = [];
    else if (ancestors.has(element)) return true;
    else found.push(element);
    return false;
  });
  return found;
}
