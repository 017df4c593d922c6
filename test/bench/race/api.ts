/** Anyone with credentials, which go with each request. */
export interface User {
  headers: Record<string, string>;
}

export interface Call {
  method?: string;
  path: string;
  /** A string is sent as it is, and anything else as JSON. */
  body?: unknown;
}

/** The HTTP API of the product under test, on loopback. Any answer but 2xx is an error. */
export class Api {
  readonly base: string;

  constructor(readonly port: number) {
    this.base = `http://127.0.0.1:${port}`;
  }

  async text(user: User, call: Call) {
    const { method, headers, body } = prepare(user, call);
    const uncompressed = { ...headers, 'accept-encoding': 'identity' }; // As the load client's answers are.
    const response = await fetch(this.base + call.path, { method, headers: uncompressed, body: body || undefined });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${call.path}: ${response.status} ${text}`);
    return text;
  }

  async json<T>(user: User, call: Call) {
    return JSON.parse(await this.text(user, call)) as T;
  }

  /** The request's bytes, for the load client. */
  encode(user: User, call: Call) {
    const { method, headers, body } = prepare(user, call);
    const length = method === 'GET' ? {} : { 'content-length': Buffer.byteLength(body) };
    const lines = Object.entries({ host: `127.0.0.1:${this.port}`, ...headers, ...length });
    return Buffer.from(
      `${method} ${call.path} HTTP/1.1\r\n${lines.map(([k, v]) => `${k}: ${v}\r\n`).join('')}\r\n${body}`,
    );
  }
}

function prepare(user: User, { method = 'GET', body = '' }: Call) {
  if (typeof body === 'string') return { method, headers: user.headers, body };
  return { method, headers: { ...user.headers, 'content-type': 'application/json' }, body: JSON.stringify(body) };
}
