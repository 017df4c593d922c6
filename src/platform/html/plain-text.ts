import { decodeHTML } from 'entities';
import { singleSpaced } from './characters.js';
import { BLOCK_ELEMENTS, TABLE_PARTS } from './elements.js';
import { scanHtml } from './scan.js';

const SEPARATORS = new Set([...BLOCK_ELEMENTS, ...TABLE_PARTS, 'audio', 'br', 'img', 'rt', 'video']);

const BETWEEN_WORDS = new RegExp(`</?(?:${[...SEPARATORS].join('|')})\\b[^>]*>|&\\w+;`, 'g');

/** For what `sanitiseHtml` wrote, in which every bracket is a tag's and every entity is punctuation. */
export function wordsOfSanitised(html: string): string {
  return html.replace(BETWEEN_WORDS, ' ').replace(/<[^>]*>/g, '');
}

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
