// How the fields of an entry become the two columns of an FTS5 table, and how a term finds a field there.
import { unescape } from 'node:querystring';
import type { EntryBody } from '../../feeds/feed/feed.contract.js';
import { foldHtml, foldWords } from './words.js';

export const FIELDS = ['title', 'author', 'tag', 'url'] as const;
export type Field = (typeof FIELDS)[number];

export interface EntryWords {
  title: string;
  /** The content, and the full text if there is one. */
  html: string[];
  author: string | null;
  tags: string[];
  url: string | null;
}

/**
 * The words of these fields begin with a character that folding removes from all text. So a term without a prefix cannot
 * find them, and needs no column filter, for which FTS5 would have to read the positions of every match.
 */
const MARKS = { author: '¡', tag: '§', url: '¿' };
const TOKEN = /[a-z\d\x80-\uffff]+/gi;
/** Nearly every address has these, so they would only make the index larger. */
const ADDRESS_START = /^(?:https?:\/\/)?(?:www\.)?/i;

export function wordsOf(
  { title, author, url, details }: Pick<EntryBody, 'title' | 'author' | 'url' | 'details'>,
  html: string[],
): EntryWords {
  return { title: title ?? '', html, author, tags: details?.tags ?? [], url };
}

/** The values of the columns `text` and `title`. */
export function columnsOf({ title, html, author, tags, url }: EntryWords): [text: string, title: string] {
  const marked = [tokensOf(author ?? '', 'author'), tokensOf(url ?? '', 'url')];
  // A token between two tags keeps a phrase from running across them.
  for (const tag of tags) marked.push(tokensOf(tag, 'tag'), [MARKS.tag]);
  return [foldHtml(html), [foldWords(title), ...marked.flat()].join(' ')];
}

/** The tokens that stand for a text in a field, or with no field in the title or the content. */
export function tokensOf(text: string, field?: Field): string[] {
  const tokens = foldWords(field === 'url' ? readableAddress(text) : text).match(TOKEN) ?? [];
  return field && field !== 'title' ? tokens.map((token) => MARKS[field] + token) : tokens;
}

function readableAddress(url: string): string {
  return unescape(url.replace(ADDRESS_START, ''));
}
