import { createHmac, randomUUID } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { Client } from './client.js';
import { freePort } from './databases/mongod.js';
import type { Feedlog } from './feedlog.js';
import { type Item, posts, type Publisher, rss } from './publisher.js';
import { until } from './until.js';

/** The settings of a Feedlog that subscribes at hubs, which call it back on loopback. */
export async function reachableByHubs() {
  const PORT = String(await freePort());
  return { PORT, PUBLIC_URL: `http://127.0.0.1:${PORT}` };
}

/** The topic, the callback's key and the hub of a subscription, which a user of its own has caused. */
export async function hubCallback(feedlog: Feedlog, publisher: Publisher) {
  const hub = new Hub(publisher);
  await (await feedlog.user()).ok('POST', '/source', { url: hub.feed(posts(1, 1)).url });
  const request = await hub.next();
  return { key: request.callback.split('/').at(-1)!, topic: request.topic, hub: new SigningClient(feedlog, request) };
}

/** Signs each body, as the hub of that subscription would. */
class SigningClient extends Client {
  constructor(
    feedlog: Feedlog,
    private readonly subscription: HubRequest,
  ) {
    super(() => feedlog.url);
  }

  override send(method: string, path: string, body?: unknown, headers = {}) {
    const signature = this.subscription.signature(typeof body === 'string' ? body : '');
    return super.send(method, path, body, { ...headers, 'x-hub-signature': signature });
  }
}

/** A WebSub hub at one of a publisher's addresses. It notes each request, and verifies one when it is told to. */
export class Hub {
  readonly url: string;
  readonly requests: HubRequest[] = [];
  /** Runs before the hub answers a request. */
  beforeAnswer?: (request: HubRequest) => Promise<unknown>;

  constructor(private readonly publisher: Publisher) {
    const page = publisher.page('');
    this.url = page.url;
    page.handler = async (incoming, response) => {
      const request = new HubRequest(Object.fromEntries(new URLSearchParams(await text(incoming))));
      await this.beforeAnswer?.(request);
      this.requests.push(request);
      response.writeHead(202).end();
    };
  }

  /** A feed whose `Link` header names this hub. */
  feed(items: Item[], path?: string) {
    const page = this.publisher.page(rss(items), path);
    page.headers.link = `<${this.url}>; rel="hub", <${page.url}>; rel="self"`;
    return page;
  }

  /** Waits for the first request that no call has had yet. */
  next() {
    return until(() => this.requests.shift());
  }
}

/** A subscriber's request, and the calls that a hub makes to its callback. */
export class HubRequest {
  readonly mode: string;
  readonly topic: string;
  callback: string;

  constructor(readonly fields: Record<string, string>) {
    [this.mode, this.topic, this.callback] = [fields['hub.mode']!, fields['hub.topic']!, fields['hub.callback']!];
  }

  /** Gives `echoed`, or else the status. */
  async verify(fields: Record<string, string> = {}) {
    const challenge = randomUUID();
    const usual = { 'hub.mode': this.mode, 'hub.topic': this.topic, 'hub.lease_seconds': '864000' };
    const response = await fetch(
      `${this.callback}?${new URLSearchParams({ ...usual, 'hub.challenge': challenge, ...fields })}`,
    );
    return (await response.text()) === challenge && response.ok ? 'echoed' : response.status;
  }

  signature(body: string, algorithm = 'sha256') {
    return `${algorithm}=${createHmac(algorithm, this.fields['hub.secret']!).update(body).digest('hex')}`;
  }

  /** Gives the status. */
  async deliver(body: string, signature: string | null = this.signature(body)) {
    const headers = {
      'content-type': 'application/rss+xml',
      ...(signature !== null && { 'x-hub-signature': signature }),
    };
    const response = await fetch(this.callback, { method: 'POST', headers, body });
    await response.arrayBuffer();
    return response.status;
  }
}
