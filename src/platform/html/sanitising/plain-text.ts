import { decodeHTML } from 'entities';
import { singleSpaced } from '../characters.js';
import { BLOCK_ELEMENTS, TABLE_PARTS } from '../elements.js';
import { sanitiseHtml } from './sanitise.js';

const SEPARATORS = [...BLOCK_ELEMENTS, ...TABLE_PARTS, 'audio', 'br', 'img', 'rt', 'video'];
const SEPARATING_TAG = new RegExp(`</?(?:${SEPARATORS.join('|')})\\b[^>]*>`, 'g');

/** The text of what `sanitiseHtml` wrote, in which every angle bracket belongs to a tag. */
export function textOfSanitised(html: string): string {
  return decodeHTML(html.replace(SEPARATING_TAG, ' ').replace(/<[^>]*>/g, ''));
}

/** The words that a reader would see, on one line. */
export function htmlToText(html: string): string {
  return singleSpaced(textOfSanitised(sanitiseHtml(html, 'about:blank')));
}
