import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import type { Socket } from 'node:net';
import { Duplex, Readable } from 'node:stream';

import type { HttpRequest, HttpResponse } from '../requests/http-request.js';

export const MAX_HEADER_BYTES = 64 * 1024;

/** Such as 103 Early Hints, which come before the real answer. */
const INTERIM_ANSWERS = /^(?:\s*HTTP\/[\d.]+ +1(?!01)\d\d[^]*?\n\r*\n)+/i;

/**
 * Makes one request on `socket` and then closes it, accepting the sloppy HTTP that browsers do. Where such an answer ends
 * is a guess, so its connection must never serve another request.
 */
export async function lenientRequest(
  socket: Socket,
  { url, method, headers }: HttpRequest,
  signal: AbortSignal,
): Promise<HttpResponse> {
  const connection = Duplex.from({
    writable: socket,
    readable: Readable.from(withTidyHeaders(socket), { objectMode: false }),
  });
  const outgoing = request({
    method,
    path: url.pathname + url.search,
    headers: { host: url.host, connection: 'close', ...headers },
    insecureHTTPParser: true,
    maxHeaderSize: MAX_HEADER_BYTES,
    createConnection: () => connection,
    signal,
  });
  // After the response has come, errors reach the caller through its body.
  outgoing.on('error', () => undefined).on('close', () => socket.destroy());
  const [body] = (await once(outgoing.end(), 'response')) as [IncomingMessage];
  return { statusCode: body.statusCode ?? 0, headers: body.headersDistinct, body };
}

async function* withTidyHeaders(socket: Socket): AsyncGenerator<Buffer> {
  let head: string | undefined = '';
  for await (const chunk of socket as AsyncIterable<Buffer>) {
    if (head === undefined) {
      yield chunk;
      continue;
    }
    head = (head + chunk.toString('latin1')).replace(INTERIM_ANSWERS, '').trimStart();
    const end = /\n\r*\n/.exec(head);
    if (!end && head.length <= MAX_HEADER_BYTES) continue;
    if (!end || !/^HTTP\/[\d.]+ +(?!101)\d{3}/i.test(head)) break;
    yield Buffer.from(tidy(head.slice(0, end.index)) + head.slice(end.index + end[0].length), 'latin1');
    head = undefined;
  }
  if (head !== undefined) throw new Error('The answer has no status line or no end to its headers.');
}

/** Rewrites a response's head in strict form, without the lines that are no headers. */
function tidy(head: string): string {
  const [statusLine = '', ...lines] = head.replace(/\n[ \t]+/g, ' ').split('\n');
  const headers = lines.flatMap((line) => {
    const [, name, value = ''] = /^([\w!#$%&'*+.^`|~-]+)[ \t]*:(.*)/s.exec(line) ?? [];
    return name ? `${name.toLowerCase()}: ${value.replace(/[\0-\x1f\x7f]/g, ' ').replace(/^ +/, '')}` : [];
  });
  // A length may come twice, or be no number. With none, the body runs until the connection closes.
  const length = headers.map((header) => /^content-length: \d+/.exec(header)?.[0]).find(Boolean);
  const others = headers.filter((header) => !header.startsWith('content-length:'));
  const isChunked = others.some((header) => /^transfer-encoding:.*chunked/i.test(header));
  return [
    `HTTP/1.1 ${/ (\d{3})/.exec(statusLine)?.[1]}`,
    ...others,
    ...(length && !isChunked ? [length] : []),
    '\r\n',
  ].join('\r\n');
}
