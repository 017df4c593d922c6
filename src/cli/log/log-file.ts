import { createHash, randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { pipeline, type Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { createGunzip } from 'node:zlib';
import { z } from 'zod';
import type { LogRecord } from '../../platform/event-log/event-log.js';
import { tryParseJson } from '../../platform/primitives/json.js';
import { messageOf } from '../../platform/primitives/problems.js';
import { RemovedRecords } from './removed-records.js';

const FORMAT = 'feedlog-log';
/** Version 2 added truncated streams, which begin at a revision above 0. */
const VERSION = 2;

export type ExportedRecord = Omit<LogRecord, 'position'>;

const headerLine = z.object({ format: z.literal(FORMAT), version: z.int() });
const endLine = z.object({
  end: z.object({
    records: z.int(),
    erasedMeanwhile: z.array(z.string()),
    truncated: z.array(z.tuple([z.string(), z.int().min(1)])).default([]),
    sha256: z.string(),
  }),
});
const recordLine = z.object({
  stream: z.string().min(1),
  revision: z.int().min(0),
  type: z.string().min(1),
  id: z.guid(),
  metadata: z.unknown(),
  data: z.unknown(),
  verbatim: z.boolean().optional(),
});

export interface ExportEnd {
  records: number;
  removed: RemovedRecords;
  sha256: string;
}

/** An export is NDJSON: a header, a line for each record, and a last line with their count and checksum. `pages` fills `removed`. */
export async function* exportText(
  pages: AsyncIterable<ExportedRecord[]> | Iterable<ExportedRecord[]>,
  removed: RemovedRecords,
): AsyncGenerator<string> {
  yield `${JSON.stringify({ format: FORMAT, version: VERSION, exportedAt: new Date().toISOString() })}\n`;
  const hash = createHash('sha256');
  let records = 0;
  for await (const page of pages) {
    // JSON allows U+2028 and U+2029 in a string, but many line readers treat them as line ends.
    const text = page
      .map((record) => `${lineOf(record)}\n`)
      .join('')
      .replaceAll('\u2028', '\\u2028')
      .replaceAll('\u2029', '\\u2029');
    hash.update(text);
    records += page.length;
    yield text;
  }
  const [erasedMeanwhile, truncated] = [[...removed.erasedMeanwhile], [...removed.truncated].sort()];
  const sha256 = hash.update(erasedMeanwhile.join() + truncated.join()).digest('hex');
  yield `${JSON.stringify({ end: { records, erasedMeanwhile, truncated, sha256 } })}\n`;
}

/** Hands each record of an export to `take`, and gives its last line. Throws at the first sign of damage. */
export async function readExport(path: string, take: (record: ExportedRecord) => unknown): Promise<ExportEnd> {
  const input = await openText(path);
  const hash = createHash('sha256');
  let [number, records, begun] = [0, 0, false];
  let end: z.infer<typeof endLine>['end'] | undefined;
  try {
    for await (const text of createInterface({ input, crlfDelay: Infinity })) {
      number++;
      const line = text.trim();
      if (!line) continue;
      if (end) throw new Error(`The export goes on after its end, at line ${number}.`);
      const value = tryParseJson(line);
      const record = recordLine.safeParse(value).data;
      if (!begun) begun = checkHeader(value, line);
      else if (record) {
        const { metadata, data, verbatim, ...rest } = record;
        const print = verbatim ? String : JSON.stringify;
        hash.update(`${line}\n`);
        records++;
        await take({ ...rest, metadata: print(metadata), data: print(data) });
      } else if (!(end = endLine.safeParse(value).data?.end))
        throw new Error(`The export is cut short or damaged at line ${number}.`);
    }
  } catch (cause) {
    if (!(cause as NodeJS.ErrnoException).code?.startsWith('Z_')) throw cause;
    throw new Error(`The compressed export is cut short or damaged: ${messageOf(cause)}.`, { cause });
  } finally {
    input.destroy();
  }
  if (!begun) throw new Error('The export is empty.');
  if (!end) throw new Error(`The export is cut short: it stops at line ${number}, before the line that ends it.`);
  if (end.records !== records) throw new Error(`The export has ${records} records, and should have ${end.records}.`);
  if (end.sha256 !== hash.update(end.erasedMeanwhile.join() + end.truncated.join()).digest('hex'))
    throw new Error('The export was changed or damaged: its checksum is wrong.');
  return {
    records,
    sha256: end.sha256,
    removed: new RemovedRecords(new Set(end.erasedMeanwhile), new Map(end.truncated)),
  };
}

/** An export may come through a pipe, so its first bytes tell its form, and not its name. */
async function openText(path: string): Promise<Readable> {
  const magic = (await buffer(createReadStream(path, { end: 1 }))).toString('hex');
  if (magic === '1f8b') return pipeline(createReadStream(path), createGunzip(), () => undefined).setEncoding('utf8');
  // Windows PowerShell saves a command's output as UTF-16.
  return createReadStream(path, magic === 'fffe' ? 'utf16le' : 'utf8');
}

/**
 * Text that is not JSON on one line, as in a damaged event, is written as a string, so that the backup stays readable.
 * A damaged id is replaced, since EventStoreDB takes only a UUID.
 */
function lineOf({ stream, revision, type, id, metadata, data }: ExportedRecord): string {
  const head = { stream, revision, type, id: recordLine.shape.id.safeParse(id).data ?? randomUUID() };
  return [metadata, data].every((json) => !/[\r\n]/.test(json) && tryParseJson(json) !== undefined)
    ? `${JSON.stringify(head).slice(0, -1)},"metadata":${metadata},"data":${data}}`
    : JSON.stringify({ ...head, metadata, data, verbatim: true });
}

function checkHeader(value: unknown, line: string): true {
  const version = headerLine.safeParse(value).data?.version;
  if (version === 1 || version === VERSION) return true;
  if (version !== undefined) throw new Error(`The export has format ${version}, which takes a newer Feedlog.`);
  const hint = line.startsWith('>')
    ? 'It begins with the lines that npm prints: remove them, and export with `npm run --silent`.'
    : 'Only gzip is unpacked: unpack any other format first.';
  throw new Error(`This is no file from \`feedlog log export\`. ${hint}`);
}
