// The publishers' side of the race, in a process of its own, which origin.ts forks and commands.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { distantServers } from './distance.js';
import { Generator, host, hostCount, isAtom } from './generator.js';
import { PublishedFeed } from './published-feed.js';

const [FEEDS, SEED] = process.argv.slice(2).map(Number) as [number, number];
/** Where to keep certificates, if the hosts are to be distant. */
const CERTIFICATES = process.argv[4];
const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
);

const HOME_PAGE = '<!doctype html><title>Site</title><link rel="icon" href="/icon.png">';

const noTraffic = () => ({ ok: 0, notModified: 0, other: 0, bytes: 0 });
let stats = noTraffic();
const seen = new Set<number>();
const feeds: PublishedFeed[] = [];

function serve(request: IncomingMessage, response: ServerResponse) {
  const feed = feeds[Number(/^\/feeds\/(\d+)\.xml$/.exec(request.url!)?.[1])];
  if (feed) serveFeed(feed, request, response);
  else serveSite(request, response);
}

function serveSite({ url, socket }: IncomingMessage, response: ServerResponse) {
  stats.other++;
  if (url === '/icon.png' || url === '/favicon.ico') {
    // Trailing bytes make each host's icon its own.
    return response
      .writeHead(200, { 'content-type': 'image/png' })
      .end(Buffer.concat([PNG, Buffer.from(socket.localAddress!)]));
  }
  const [, f] = /^\/(?:pages|posts)\/(\d+)/.exec(url!) ?? [];
  const page = f ? generator.page(Number(f)) : url === '/' && HOME_PAGE;
  return page
    ? response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(page)
    : response.writeHead(404).end();
}

function serveFeed(feed: PublishedFeed, request: IncomingMessage, response: ServerResponse) {
  seen.add(feed.f);
  const headers = { etag: feed.etag, 'last-modified': feed.modified.toUTCString(), vary: 'accept-encoding' };
  const { 'if-none-match': etag, 'if-modified-since': since = '', 'accept-encoding': accept = '' } = request.headers;
  if (etag ? etag.includes(feed.etag.slice(2)) : Date.parse(since) >= feed.modified.getTime()) {
    stats.notModified++;
    return response.writeHead(304, headers).end();
  }
  const body = accept.includes('gzip') ? feed.gzip : feed.raw;
  if (body === feed.gzip) response.setHeader('content-encoding', 'gzip');
  stats.ok++;
  stats.bytes += body.length;
  const type = `application/${isAtom(feed.f) ? 'atom' : 'rss'}+xml; charset=utf-8`;
  return response.writeHead(200, { ...headers, 'content-length': body.length, 'content-type': type }).end(body);
}

// One listener for each address, so nothing is ever bound outside loopback.
const serverFor = CERTIFICATES ? distantServers(CERTIFICATES, serve) : () => createServer(serve);
let port = 0;
for (let h = 0; h < hostCount(FEEDS); h++) {
  const server = serverFor(host(h)).listen(port, host(h));
  await once(server, 'listening');
  port = (server.address() as AddressInfo).port;
}
const generator = new Generator(SEED, FEEDS, port, CERTIFICATES ? 'https' : 'http');

const commands = {
  /** Puts up new feeds, numbered on from the last, whose entries begin at `first`. Gives their outlines. */
  addFeeds: (count: number, first = 0) =>
    Array.from({ length: count }, () => {
      const f = feeds.length;
      feeds.push(new PublishedFeed(generator, f, first));
      return { f, ...generator.outline(f) };
    }),
  /** Each search word is in about 1% of entries. */
  corpus: () => ({ searchWords: generator.vocabulary.searchable(2500, 20), ...generator.made }),
  stats: () => ({ ...stats, feedsSeen: seen.size }),
  reset() {
    seen.clear();
    stats = noTraffic();
  },
  /** New entries in each feed. */
  publish(added: number) {
    for (const feed of feeds) feed.publish(added);
  },
  publishIn: (f: number, added: number, listed?: number) => feeds[f]!.publish(added, listed),
  /** How many entries of the first FEEDS feeds are newer than this one. */
  newerThan({ feed, entry }: { feed: number; entry: number }) {
    const time = generator.time(feed, entry);
    let count = 0;
    for (const { f, next } of feeds.slice(0, FEEDS))
      for (let k = 0; k < next; k++) if (generator.time(f, k) > time) count++;
    return count;
  },
};
export type Commands = typeof commands;

process.on('message', ({ command, args }: { command: keyof Commands; args: unknown[] }) =>
  process.send!({ result: Reflect.apply(commands[command], undefined, args) }),
);
process.on('disconnect', () => process.exit());
process.send!({});
