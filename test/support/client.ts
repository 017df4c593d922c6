type Headers = Record<string, string>;

/** Talks HTTP to a server, as one caller. A string or bytes as the body goes as it is, and anything else as JSON. */
export class Client {
  constructor(
    readonly base: () => string,
    readonly token?: string,
  ) {}

  as(token: string) {
    return new Client(this.base, token);
  }

  async send(method: string, path: string, body?: unknown, headers: Headers = {}) {
    const raw = body === undefined || typeof body === 'string' || body instanceof Uint8Array;
    const response = await fetch(new URL(path, this.base()), {
      method,
      body: raw ? body : JSON.stringify(body),
      headers: {
        ...(this.token ? { authorization: `Bearer ${this.token}` } : {}),
        ...(raw ? {} : { 'content-type': 'application/json' }),
        ...headers,
      },
    });
    // A stream of events has no end to wait for.
    const isStream = response.headers.get('content-type') === 'text/event-stream';
    if (isStream) await response.body?.cancel();
    const text = isStream ? '' : await response.text();
    const isJson = /\bjson\b/.test(response.headers.get('content-type') ?? '');
    return {
      status: response.status,
      headers: response.headers,
      text,
      body: isJson && text ? JSON.parse(text) : undefined,
    };
  }

  get(path: string, headers?: Headers) {
    return this.send('GET', path, undefined, headers);
  }

  /** The body of an answer that must be a success. */
  async ok(method: string, path: string, body?: unknown, headers?: Headers) {
    const answer = await this.send(method, path, body, headers);
    if (answer.status >= 300) throw new Error(`${method} ${path} answered ${answer.status}: ${answer.text}`);
    return answer.body;
  }

  /** Every item of a list, page after page. */
  async list(path: string) {
    const items = [];
    for (let cursor = ''; cursor !== null;) {
      const page = await this.ok('GET', cursor ? `${path}${path.includes('?') ? '&' : '?'}cursor=${cursor}` : path);
      items.push(...page.items);
      cursor = page.next;
    }
    return items;
  }
}
