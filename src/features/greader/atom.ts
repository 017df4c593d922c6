import { element } from '../../platform/html/xml.js';
import type { Contents, Item } from './greader.contract.js';
import { labelIn, stateId, stateIn } from './names.js';

const READER = 'http://www.google.com/reader/';

/** A stream as Atom, which is how Newsboat reads it. */
export function atomOf({ id, updated, items, continuation }: Contents): string {
  const feed = id.startsWith('feed/') ? items[0]?.origin.title : undefined;
  return [
    '<?xml version="1.0" encoding="UTF-8"?>\n',
    '<feed xmlns="http://www.w3.org/2005/Atom" xmlns:gr="http://www.google.com/schemas/reader/atom/">',
    element('id', {}, `tag:google.com,2005:reader/${encodeURI(id)}`),
    element('title', { type: 'text' }, feed ?? labelIn(id) ?? stateIn(id) ?? id),
    element('updated', {}, isoTime(updated)),
    continuation ? element('gr:continuation', {}, continuation) : '',
    ...items.map(entryOf),
    '</feed>\n',
  ].join('');
}

function entryOf({ id, title, author, published, summary, alternate, enclosure, categories, origin }: Item): string {
  // Newsboat makes an item unread again only when told that it is fresh.
  const tags = categories.includes(stateId('read')) ? categories : [...categories, stateId('fresh')];
  return [
    '\n<entry>',
    element('id', {}, id),
    element('title', { type: 'text' }, title),
    element('published', {}, isoTime(published)),
    element('updated', {}, isoTime(published)),
    `<author>${element('name', {}, author || origin.title)}</author>`,
    ...alternate.filter(({ href }) => href).map((link) => element('link', { rel: 'alternate', ...link })),
    ...enclosure.map(({ href, type }) => element('link', { rel: 'enclosure', href, type })),
    ...tags.map((term) => {
      // A folder must stay out of the scheme of states, or one named "read" would mark its entries.
      const state = stateIn(term);
      return element('category', state ? { term, scheme: READER, label: state } : { term });
    }),
    element('content', { type: 'html' }, summary.content.toString()),
    '</entry>',
  ].join('');
}

function isoTime(seconds: number): string {
  return new Date(seconds * 1000).toISOString().replace('.000', '');
}
