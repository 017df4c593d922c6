import type { EntryBody } from '../../feeds/feed/feed.contract.js';
import { answerBuffer } from '../../../platform/http/answer-buffers.js';
import type { Flags } from '../reader/flags.js';

export const JSON_TYPE = 'application/json; charset=utf-8';

/** An entry as one user has it. */
export interface UserEntry {
  body: EntryBody;
  source: string | null;
  flags: Flags;
}

/** Strings here are ASCII: ids, tokens and punctuation. */
type Piece = string | Buffer;

/** Each call to write into a buffer costs as much as copying a kilobyte, so strings that meet become one. */
function addText(pieces: Piece[], text: string): void {
  const last = pieces.length - 1;
  if (typeof pieces[last] === 'string') pieces[last] += text;
  else pieces.push(text);
}

function addEntry(pieces: Piece[], { body, source, flags }: UserEntry, withContent: boolean): void {
  const { _id, json, contentAt, processing } = body;
  addText(
    pieces,
    `{"id":"${_id}","source":${source === null ? 'null' : `"${source}"`},` +
      `"is_read":${flags.is_read},"is_starred":${flags.is_starred},"is_bookmarked":${flags.is_bookmarked},`,
  );
  if (withContent) pieces.push(json, ',"processing":');
  else pieces.push(json.subarray(0, contentAt), 'null,"processing":');
  if (!processing) addText(pieces, 'null}');
  else if (withContent) pieces.push(processing.json, '}');
  else pieces.push(processing.json.subarray(0, processing.textsAt), ',"fullText":null,"translation":null}}');
}

/** Splices each user's own fields onto the stored bytes, which is thirty times as quick as serialising documents. */
function join(pieces: Piece[], allocate: (bytes: number) => Buffer): Buffer {
  const json = allocate(pieces.reduce((length, piece) => length + piece.length, 0));
  let at = 0;
  for (const piece of pieces) {
    if (typeof piece === 'string') json.write(piece, at, 'latin1');
    else json.set(piece, at);
    at += piece.length;
  }
  return json;
}

export function entryJson(entry: UserEntry, withContent = true): Buffer {
  const pieces: Piece[] = [''];
  addEntry(pieces, entry, withContent);
  return join(pieces, (bytes) => Buffer.allocUnsafe(bytes));
}

/** To send as an answer: an object that has the entries under `field`, and the fields of `rest`, which must be at least one. */
export function entriesJson(field: string, entries: UserEntry[], withContent: boolean, rest: object): Buffer {
  const pieces: Piece[] = [`{"${field}":[`];
  entries.forEach((entry, index) => {
    if (index > 0) addText(pieces, ',');
    addEntry(pieces, entry, withContent);
  });
  addText(pieces, '],');
  pieces.push(Buffer.from(JSON.stringify(rest).slice(1)));
  return join(pieces, answerBuffer);
}

export function entryListJson(
  { items, next, asOf }: { items: UserEntry[]; next: string | null; asOf: string },
  withContent: boolean,
): Buffer {
  return entriesJson('items', items, withContent, { next, asOf });
}
