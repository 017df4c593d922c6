import { singleSpaced } from '../characters.js';
import { BETWEEN_BLOCKS, withoutTags } from '../text/without-tags.js';
import { filterHtml } from './sanitise.js';

/** The characters between the tags, on one line. Stored identities hash titles in this form, so it must not change. */
export function htmlToText(html: string): string {
  return singleSpaced(withoutTags(filterHtml(html, 'about:blank'), BETWEEN_BLOCKS));
}
