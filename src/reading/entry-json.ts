import type { EntryBody } from '../feeds/feed.contract.js';
import { answerBuffer } from '../http/answer-buffers.js';
import type { Flags } from './subscription.js';

export const JSON_TYPE = 'application/json; charset=utf-8';

/** An entry as one user has it. */
export interface UserEntry {
  body: EntryBody;
  source: string | null;
  flags: Flags;
}

/** Strings here are ASCII: ids, tokens and punctuation. */
type Piece = string | Buffer;

function piecesOf({ body, source, flags }: UserEntry, withContent: boolean): Piece[] {
  const own =
    `{"id":"${body._id}","source":${source === null ? 'null' : `"${source}"`},` +
    `"is_read":${flags.is_read},"is_starred":${flags.is_starred},"is_bookmarked":${flags.is_bookmarked},`;
  const { json, contentAt, processing } = body;
  if (!processing) {
    return withContent
      ? [own, json, ',"processing":null}']
      : [own, json.subarray(0, contentAt), 'null,"processing":null}'];
  }
  if (withContent) return [own, json, ',"processing":', processing.json, '}'];
  const brief = processing.json.subarray(0, processing.textsAt);
  return [own, json.subarray(0, contentAt), 'null,"processing":', brief, ',"fullText":null,"translation":null}}'];
}

/** Splices each user's own fields onto the stored bytes, which is thirty times as quick as serialising documents. */
function join(pieces: Piece[], allocate: (bytes: number) => Buffer): Buffer {
  const json = allocate(pieces.reduce((length, piece) => length + piece.length, 0));
  let at = 0;
  for (const piece of pieces) at += typeof piece === 'string' ? json.write(piece, at, 'latin1') : piece.copy(json, at);
  return json;
}

export function entryJson(entry: UserEntry, withContent = true): Buffer {
  return join(piecesOf(entry, withContent), (bytes) => Buffer.allocUnsafe(bytes));
}

/** To send as an answer: an object that has the entries under `field`, and the fields of `rest`, which must be at least one. */
export function entriesJson(field: string, entries: UserEntry[], withContent: boolean, rest: object): Buffer {
  const pieces: Piece[] = [`{"${field}":[`];
  for (const [index, entry] of entries.entries()) pieces.push(index > 0 ? ',' : '', ...piecesOf(entry, withContent));
  pieces.push('],', Buffer.from(JSON.stringify(rest).slice(1)));
  return join(pieces, answerBuffer);
}

export function entryListJson(
  { items, next, asOf }: { items: UserEntry[]; next: string | null; asOf: string },
  withContent: boolean,
): Buffer {
  return entriesJson('items', items, withContent, { next, asOf });
}
