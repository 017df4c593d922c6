import { decodeHTML } from 'entities';
import { singleSpaced } from './characters.js';
import { BLOCK_ELEMENTS, TABLE_PARTS } from './elements.js';
import { scanHtml } from './scan.js';

const SEPARATORS = new Set([...BLOCK_ELEMENTS, ...TABLE_PARTS, 'audio', 'br', 'img', 'rt', 'video']);

/** The words that a reader would see, on one line. */
export function htmlToText(html: string): string {
  let text = '';
  let apart = false;
  const boundary = (name: string): void => {
    apart ||= SEPARATORS.has(name);
  };
  scanHtml(html, {
    open: boundary,
    close: boundary,
    text(source) {
      if (apart && source === '\n') return;
      text += (apart ? ' ' : '') + (source.includes('&') ? decodeHTML(source) : source);
      apart = false;
    },
  });
  return singleSpaced(text);
}
