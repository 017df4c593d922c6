export const MAX_ITEMS = 100_000;
export const MAX_DEPTH = 1_000;
/** XML elements or JSON values. Markup in titles and bodies does not count. */
export const MAX_NODES = 1_000_000;
/** In one item, or in the feed outside its items. */
export const MAX_NODES_IN_ITEM = 100_000;
/** The characters that declared entities may add to a document. */
export const MAX_ENTITY_EXPANSION = 1_000_000;
/** Characters outside titles and bodies: one item is read this far, and a feed with more in all is refused. */
export const MAX_ITEM_STRUCTURE = 2_000_000;
export const MAX_STRUCTURE = 40_000_000;
/** An entry as JSON. */
export const MAX_ENTRY_BYTES = 12_000_000;
/** A body is read this far, in characters as written. */
export const MAX_BODY_LENGTH = MAX_ENTRY_BYTES;
/** All new and revised entries, in characters. A base address or an author that all inherit multiplies a document. */
export const MAX_DIFF_LENGTH = 100_000_000;
export const MAX_LINE_LENGTH = 10_000;
export const MAX_URL_LENGTH = 8_192;
export const MAX_ENCLOSURES = 200;

/** Its message is for the user: a sentence that names the cause. */
export class Unreadable extends Error {}

export const cutOff = (): Unreadable => new Unreadable('The feed is cut off before its end.');

export const tooDeep = (): Unreadable =>
  new Unreadable(`The feed is nested more than ${figure(MAX_DEPTH)} levels deep.`);

export const tooMany = (limit: number, what: string): Unreadable =>
  new Unreadable(`The feed has more than ${figure(limit)} ${what}.`);

const figure = (limit: number): string => limit.toLocaleString('en');
