import { selectorFault } from '../../../platform/html/selectors.js';
import { type Watch, WATCH_KINDS } from './watch.js';

const MAX_SELECTOR_LENGTH = 500;

/** An ordinary feed has no watch. `invalid` begins with the name of the field. */
export type ParsedWatch = { watch?: Watch } | { invalid: string };

/** Reads a source's `kind` and `selector`. */
export function parseWatch(written: string, selector: string | null): ParsedWatch {
  if (written === 'feed') return selector === null ? {} : { invalid: 'selector: needs the kind "page" or "links"' };
  const kind = WATCH_KINDS.find((each) => each === written);
  if (!kind) return { invalid: 'kind: must be "feed", "page" or "links"' };
  if (selector === null && kind === 'links') return { invalid: 'selector: is required for the kind "links"' };
  if (selector === null) return { watch: { kind, selector } };
  const fault =
    selector.length > MAX_SELECTOR_LENGTH
      ? `is longer than ${MAX_SELECTOR_LENGTH} characters`
      : selectorFault(selector);
  return fault ? { invalid: `selector: ${fault}` } : { watch: { kind, selector } };
}
