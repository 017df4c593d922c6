import { MAX_ENTITY_EXPANSION, Unreadable } from '../limits.js';

const DECLARATION = /<!ENTITY\s+([\w.:-]+)\s+(?:"([^"]*)"|'([^']*)')?/g;
const REFERENCE_OR_CDATA = /&([\w.:-]+);|<!\[CDATA\[[^]*?(?:\]\]>|$)/g;
const PREDEFINED = new Set(['amp', 'lt', 'gt', 'quot', 'apos']);
const MAX_NESTING = 8;

/** Expands the entities that a document declares before its root. An external one is never read, and is empty. */
export function expandEntities(prolog: string, body: string): string {
  const declared = new Map<string, string>();
  for (const [, name = '', double, single] of prolog.matchAll(DECLARATION)) {
    if (!declared.has(name) && !PREDEFINED.has(name)) declared.set(name, double ?? single ?? '');
  }
  if (declared.size === 0) return body;

  let budget = MAX_ENTITY_EXPANSION;
  const expand = (text: string, depth: number): string =>
    text.replace(REFERENCE_OR_CDATA, (written, name: string | undefined) => {
      const value = declared.get(name ?? '');
      if (value === undefined) return written;
      budget -= value.length;
      if (budget < 0 || depth >= MAX_NESTING) {
        throw new Unreadable('The document declares entities that expand too far (an entity expansion bomb).');
      }
      return expand(value, depth + 1);
    });
  return expand(body, 0);
}
