import type { Readable } from 'node:stream';
import { promisify } from 'node:util';
import zlib from 'node:zlib';
import pLimit from 'p-limit';
import type { Reservation } from './byte-budget.js';
import { FetchError, toFetchError, tooLarge } from './requests/fetch-error.js';

type Decoder = (bytes: Buffer, options: { maxOutputLength: number; chunkSize: number }) => Promise<Buffer>;

const gunzipWhole = promisify(zlib.gunzip);
const inflate = promisify(zlib.inflate);
const inflateRaw = promisify(zlib.inflateRaw);
const DECODERS = new Map<string, Decoder>([
  ['gzip', gunzip],
  ['x-gzip', gunzip],
  ['br', promisify(zlib.brotliDecompress)],
  // Some servers leave out the zlib header, whose low four bits are always 8.
  ['deflate', (bytes, options) => (bytes.readUInt8(0) % 16 === 8 ? inflate : inflateRaw)(bytes, options)],
]);
const MAX_CODINGS = 3;
const MAX_CHUNK_BYTES = 1024 * 1024;

// Each decompressed body can grow to its request's limit, so this bounds the memory that compression bombs take.
const decompressing = pLimit(2);

/** zlib refuses text after a gzip body, such as a server's timing comment. The deflate stream inside marks its own end. */
function gunzip(...[bytes, options]: Parameters<Decoder>): Promise<Buffer> {
  return gunzipWhole(bytes, options).catch((error: NodeJS.ErrnoException) => {
    const mayHaveTrailer = error.code === 'Z_BUF_ERROR' || error.message === 'incorrect header check';
    // RFC 1952: a header has 10 bytes, and then a file name that ends in a zero byte if flag 8 is set.
    const start = bytes[3] === 8 ? bytes.indexOf(0, 10) + 1 : 10;
    if (!mayHaveTrailer || !/^1f8b080[08]$/.test(bytes.toString('hex', 0, 4)) || bytes.includes('1f8b08', 1, 'hex'))
      throw error;
    return inflateRaw(bytes.subarray(start), options);
  });
}

/** Collects a body as sent, up to `maxBytes`. */
export function readBody(body: Readable, host: string, maxBytes: number, reservation: Reservation): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    const resume = (): void => void body.resume();
    let size = 0;
    body
      .on('data', (chunk: Buffer) => {
        size += chunk.length;
        if (size > maxBytes) return void body.destroy(tooLarge(host, maxBytes));
        chunks.push(chunk);
        if (!reservation.add(chunk.length, resume)) body.pause();
      })
      .on('end', () => resolve(Buffer.concat(chunks.splice(0), size)))
      .on('error', (error) => reject(toFetchError(error, host, 'reading')));
  });
}

/** Undoes Content-Encoding. Like browsers, it ignores values that are no coding, such as "UTF-8" or "none". */
export async function decompress(bytes: Buffer, encoding: string, host: string, maxBytes: number): Promise<Buffer> {
  const decoders = encoding.split(',').flatMap((name) => DECODERS.get(name.trim().toLowerCase()) ?? []);
  if (decoders.length > MAX_CODINGS) {
    throw new FetchError('bad_response', `The answer from ${host} is compressed more than ${MAX_CODINGS} times.`);
  }
  try {
    for (const decode of decoders.reverse()) {
      // Text shrinks to about a third, so most bodies then come out in one piece, which is not copied again.
      const chunkSize = Math.min(1024 + 4 * bytes.length, MAX_CHUNK_BYTES);
      if (bytes.length > 0) bytes = await decompressing(decode, bytes, { maxOutputLength: maxBytes, chunkSize });
    }
    return bytes;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ERR_BUFFER_TOO_LARGE') throw tooLarge(host, maxBytes);
    if (code === 'Z_BUF_ERROR') throw toFetchError(error, host, 'reading');
    throw new FetchError('bad_response', `The answer from ${host} is not compressed as its Content-Encoding says.`);
  }
}
