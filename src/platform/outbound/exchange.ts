import { type ClientRequest, type IncomingMessage, request } from 'node:http';
import type { Socket } from 'node:net';
import type { Connections } from './connections.js';
import { FetchError, toFetchError } from './fetch-error.js';
import type { Hop } from './hops.js';

export type ResponseHeaders = Record<string, string | undefined>;

const MAX_HEADER_BYTES = 64 * 1024;
// Any other header that comes twice is taken to be a mistake, and its first value counts.
const LIST_HEADERS = new Set(['cache-control', 'content-encoding', 'content-language', 'link', 'vary']);

/** One request and its answer. */
export class Exchange {
  private request?: ClientRequest;
  private over = false;

  constructor(
    private readonly connections: Connections,
    private readonly hop: Hop,
  ) {}

  /** Gives the answer once its headers have come. */
  async ask(): Promise<IncomingMessage> {
    const { url, method } = this.hop;
    const idle = this.connections.reuse(url.origin);
    try {
      return await this.askOn(idle ?? this.connections.connect(url));
    } catch (error) {
      // A server may close an idle connection just as it is used again.
      const isStale = idle && !this.over && toFetchError(error, url.host).code === 'connection';
      if (isStale && method === 'GET') return this.askOn(this.connections.connect(url));
      throw error;
    }
  }

  /** Closes the connection, unless the whole answer has been read. */
  readonly hangUp = (): void => {
    this.over = true;
    this.request?.destroy();
  };

  private askOn(socket: Socket): Promise<IncomingMessage> {
    const { url, method, headers, body } = this.hop;
    return new Promise<IncomingMessage>((resolve, reject) => {
      this.request = request({
        method,
        path: url.pathname + url.search,
        headers: { host: url.host, connection: 'keep-alive', ...headers },
        maxHeaderSize: MAX_HEADER_BYTES,
        createConnection: () => socket,
      });
      this.request
        .on('response', resolve)
        .on('upgrade', () => reject(new FetchError('bad_response', `${url.host} switched to another protocol.`)))
        .on('error', reject)
        .end(body);
    }).catch((error: unknown) => {
      socket.destroy();
      throw error;
    });
  }
}

/** By lower-case name, with one value each. */
export function headersOf({ rawHeaders }: IncomingMessage): ResponseHeaders {
  const headers = Object.create(null) as ResponseHeaders;
  for (let at = 0; at < rawHeaders.length; at += 2) {
    const [name, value] = [(rawHeaders[at] as string).toLowerCase(), rawHeaders[at + 1]];
    if (headers[name] === undefined) headers[name] = value;
    else if (LIST_HEADERS.has(name)) headers[name] += `, ${value}`;
  }
  return headers;
}
