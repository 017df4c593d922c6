import type { ParsedWatch } from './parse-watch.js';

/** Loads the library for selectors only when a request has a use for it. */
export async function readWatch(kind: string, selector: string | null): Promise<ParsedWatch> {
  return kind === 'feed' && selector === null ? {} : (await import('./parse-watch.js')).parseWatch(kind, selector);
}
