import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';

export interface Item {
  guid: string;
  title?: string;
  content?: string;
  date?: Date | null;
}

const escape = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');

/** Item `n` is titled `Post n`, and was published `n` hours into 2020. */
export function posts(from: number, to: number): Item[] {
  return Array.from({ length: to - from + 1 }, (_, index) => to - index).map((n) => ({
    guid: `post-${n}`,
    title: `Post ${n}`,
    date: new Date(Date.UTC(2020, 0, 1, n)),
  }));
}

export function rss(items: Item[], title = 'A feed') {
  const item = ({ guid, title = guid, content = `<p>The text of ${title}.</p>`, date }: Item) =>
    `<item><guid isPermaLink="false">${guid}</guid><title>${escape(title)}</title><link>/posts/${guid}</link>` +
    `${date ? `<pubDate>${date.toUTCString()}</pubDate>` : ''}<description>${escape(content)}</description></item>`;
  return `<?xml version="1.0"?><rss version="2.0"><channel><title>${escape(title)}</title>${items.map(item).join('')}</channel></rss>`;
}

export function opml(outlines: string[]) {
  return `<?xml version="1.0"?><opml version="2.0"><head/><body>${outlines.join('\n')}</body></opml>`;
}

export const outline = (url: string) => `<outline type="rss" xmlUrl="${escape(url)}"/>`;

/** One address of a publisher. Change its fields to change the next answer. */
export class Page {
  status = 200;
  headers: Record<string, string> = {};
  /** Answers in place of the fields. */
  handler?: RequestListener;
  readonly requests: IncomingHttpHeaders[] = [];

  constructor(
    readonly url: string,
    public body: string | Uint8Array,
  ) {}

  publish(items: Item[], title?: string) {
    this.body = rss(items, title);
  }
}

/** A web server on loopback. It answers 304 when a page has an `etag` header and is asked for that. */
export class Publisher {
  origin = '';
  private readonly pages = new Map<string, Page>();
  private readonly server = createServer((request, response) => {
    const page = this.pages.get(request.url!);
    page?.requests.push(request.headers);
    if (!page) return void response.writeHead(404).end();
    if (page.handler) return page.handler(request, response);
    const unchanged =
      page.status === 200 && page.headers.etag && page.headers.etag === request.headers['if-none-match'];
    response.writeHead(unchanged ? 304 : page.status, page.headers).end(page.body);
  });

  /** A publisher that runs for all the tests of the calling file or `describe`. */
  static forTests() {
    const publisher = new Publisher();
    beforeAll(() => publisher.start());
    afterAll(() => publisher.stop());
    return publisher;
  }

  async start() {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    this.origin = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
    return this;
  }

  stop() {
    this.server.close().closeAllConnections();
  }

  page(body: string | Uint8Array, path = `/${this.pages.size + 1}`) {
    const page = new Page(this.origin + path, body);
    this.pages.set(path, page);
    return page;
  }

  feed(items: Item[], title?: string) {
    return this.page(rss(items, title));
  }
}
