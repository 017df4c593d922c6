export const MAX_ITEMS = 100_000;
export const MAX_DEPTH = 1_000;
/** XML elements and attributes, or JSON values. Markup in titles and bodies does not count. */
export const MAX_NODES = 1_000_000;
/** In one item, or in the feed outside its items. */
export const MAX_ELEMENTS_IN_ITEM = 100_000;
/** The characters `<`, `&` and `]`. Each costs a parser far more time and memory than text does. */
const MAX_MARKUP_CHARACTERS = { document: 4_000_000, item: 1_000_000 };
/** Start and end tags, once unescaped: in one title or body, and in all the bodies that one fetch reads. */
const MAX_TAGS_IN_FIELD = 250_000;
const MAX_TAGS_IN_BODIES = 2_000_000;
/** The characters that declared entities may add to a document. */
export const MAX_ENTITY_EXPANSION = 1_000_000;
/** An entry as JSON. */
export const MAX_ENTRY_BYTES = 12_000_000;
/** A body is read this far, in characters as written. */
export const MAX_BODY_LENGTH = MAX_ENTRY_BYTES;
/** All new and revised entries, in characters. A base address or an author that all inherit multiplies a document. */
export const MAX_DIFF_LENGTH = 100_000_000;
export const MAX_LINE_LENGTH = 10_000;
export const MAX_URL_LENGTH = 8_192;
export const MAX_ENCLOSURES = 200;
export const MAX_TAGS = 100;
export const MAX_TAG_LENGTH = 200;
export const MAX_DESCRIPTION_LENGTH = 2_000;

/** Its message is for the user: a sentence that names the cause. */
export class Unreadable extends Error {}

export const cutOff = (): Unreadable => new Unreadable('The feed is cut off before its end.');

export const tooDeep = (): Unreadable =>
  new Unreadable(`The feed is nested more than ${figure(MAX_DEPTH)} levels deep.`);

export const tooMany = (limit: number, what: string): Unreadable =>
  new Unreadable(`The feed has more than ${figure(limit)} ${what}.`);

export const tooManyInItem = (): Unreadable =>
  tooMany(MAX_ELEMENTS_IN_ITEM, 'elements in one item, or outside its items');

export function checkMarkupCount(text: string, unit: keyof typeof MAX_MARKUP_CHARACTERS): void {
  const limit = MAX_MARKUP_CHARACTERS[unit];
  if (text.length <= limit) return;
  const total = count('<', text) + count('&', text) + count(']', text);
  if (total > limit) throw tooMany(limit, `markup characters (<, & and ]) in one ${unit}`);
}

/** Gives the number of tags in a title or body, if it is within the limit. */
export function checkTagCount(html: string): number {
  const tags = count('<', html);
  if (tags > MAX_TAGS_IN_FIELD) throw tooMany(MAX_TAGS_IN_FIELD, 'HTML tags in one title or body');
  return tags;
}

export function checkBodies(bodies: string[]): void {
  if (bodies.reduce((sum, html) => sum + html.length, 0) <= MAX_TAGS_IN_FIELD) return;
  const tags = bodies.reduce((sum, html) => sum + checkTagCount(html), 0);
  if (tags > MAX_TAGS_IN_BODIES) throw tooMany(MAX_TAGS_IN_BODIES, 'HTML tags in its bodies');
}

function count(character: string, text: string): number {
  let found = 0;
  for (let at = text.indexOf(character); at >= 0; at = text.indexOf(character, at + 1)) found++;
  return found;
}

const figure = (limit: number): string => limit.toLocaleString('en');
