import { Parser } from 'htmlparser2';
import { decodeText } from '../../../platform/html/decode.js';
import { expandEntities } from '../parsing/xml/declared-entities.js';
import { MAX_DEPTH, Unreadable } from '../parsing/limits.js';
import { ListBuilder, type OpmlList } from './list-builder.js';

export type { OpmlList };

/** Reads a subscription list. */
export function readOpml(bytes: Uint8Array): OpmlList | { unreadable: string } {
  const text = decodeText(bytes, undefined);
  const start = text.search(/<opml[\s/>]/i);
  if (start < 0) {
    return { unreadable: text.trim() ? 'The file is not OPML: it has no <opml> element.' : 'The file is empty.' };
  }
  try {
    return readOutlines(expandEntities(text.slice(0, start), text.slice(start)));
  } catch (error) {
    if (error instanceof Unreadable) return { unreadable: error.message };
    throw error;
  }
}

function readOutlines(xml: string): OpmlList {
  const list = new ListBuilder();
  let depth = 0;
  let ends = 0;
  const parser = new Parser(
    {
      onopentag(name, attributes) {
        if (++depth > MAX_DEPTH)
          throw new Unreadable(`The file is nested more than ${MAX_DEPTH.toLocaleString('en')} levels deep.`);
        if (name === 'opml') list.openRoot(attributes);
        if (name === 'outline') list.open(attributes);
      },
      onclosetag(name, isImplied) {
        depth--;
        if (name === 'outline') list.close();
        if (name === 'opml' && !isImplied) ends++;
      },
    },
    { xmlMode: true, lowerCaseTags: true, lowerCaseAttributeNames: true, decodeEntities: false },
  );
  parser.end(xml);
  if (ends === 0) throw new Unreadable('The file is cut off before its closing </opml>.');
  return list.finish();
}
