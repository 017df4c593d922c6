import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Client } from './client.js';
import { article, PARAGRAPHS } from './scraping.js';
import { until } from './until.js';

/** A list of links makes a page with them. A function answers by itself, and undefined is a 404. */
type Answer = string[] | string | Buffer | ((response: ServerResponse) => unknown) | undefined;

export const redirect = (location: string) => (response: ServerResponse) => response.writeHead(302, { location }).end();

export function pageWith(title: string, links: string[]) {
  const menu = links.map((link) => `<a href="${link.replaceAll('&', '&amp;')}">To ${link}</a>`).join(' ');
  return article(PARAGRAPHS, { title }).replace(/<nav>.*<\/nav>/, () => `<nav>${menu}</nav>`);
}

export const urlset = (urls: string[]) =>
  `<urlset>${urls.map((url) => `<url><loc>${url}</loc></url>`).join('')}</urlset>`;

export const sitemapIndex = (urls: string[]) =>
  `<sitemapindex>${urls.map((url) => `<sitemap><loc>${url}</loc></sitemap>`).join('')}</sitemapindex>`;

/** Page `n` links to pages `2n + 1` and `2n + 2`, without end. */
export function endless(path: string) {
  const n = Number(path.slice(1));
  return Number.isInteger(n) ? [`/${2 * n + 1}`, `/${2 * n + 2}`] : undefined;
}

/** A web site on loopback, whose pages are made when they are asked for. */
export class Site {
  origin = '';
  readonly requests: { path: string; headers: IncomingHttpHeaders }[] = [];
  private readonly server = createServer(({ url: path = '', headers }, response) => {
    this.requests.push({ path, headers });
    const answer = this.answerFor(path, this.origin);
    if (typeof answer === 'function') return void answer(response);
    if (!Array.isArray(answer)) return void response.writeHead(answer === undefined ? 404 : 200).end(answer);
    response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(pageWith(`Page ${path}`, answer));
  });

  constructor(public answerFor: (path: string, origin: string) => Answer) {}

  /** Gives a function that starts a site, which runs until the tests of the calling file have ended. */
  static forTests() {
    const sites: Site[] = [];
    afterAll(() => sites.forEach((site) => site.stop()));
    return (pages: Record<string, Answer> | Site['answerFor']) => {
      const site = new Site(typeof pages === 'function' ? pages : (path) => pages[path]);
      sites.push(site);
      return site.start();
    };
  }

  /** The paths that were asked for, in order, apart from robots.txt and sitemaps. */
  get fetched() {
    return this.requests.map(({ path }) => path).filter((path) => !/robots|sitemap/.test(path));
  }

  async start() {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    this.origin = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
    return this;
  }

  stop() {
    this.server.close().closeAllConnections();
  }
}

/** Starts a crawl with no stages and no browser, and gives its path. */
export async function crawl(client: Client, url: string, options = {}) {
  return `/crawl/${(await client.ok('POST', '/crawl', { url, stages: [], render: 'never', ...options })).crawlId}`;
}

export function crawlEnded(client: Client, path: string) {
  return until(async () => {
    const view = await client.ok('GET', path);
    return view.status !== 'in_progress' && view;
  }, 50_000);
}

export async function crawled(client: Client, url: string, options = {}) {
  const path = await crawl(client, url, options);
  const view = await crawlEnded(client, path);
  const tasks = await client.list(`${path}/tasks`);
  const pages = tasks.map((task) => task.url.replace(/^http:\/\/[^/]+/, '') || '/').sort();
  return { path, view, tasks, pages };
}

/** Crawls an endless site that answers seven pages, and holds the later requests until `open` is called. */
export async function stallCrawl(client: Client, site: Site, options = {}) {
  const held = new Map<ServerResponse, string>();
  site.answerFor = (path) => {
    if (path === '/single') return [];
    if (!(Number(path.slice(1)) >= 7)) return endless(path);
    return (response) => held.set(response, path) && response.on('close', () => held.delete(response));
  };
  const open = () => {
    site.answerFor = endless;
    for (const [response, path] of held) response.end(pageWith(path, endless(path)!));
  };
  const path = await crawl(client, site.origin, options);
  await until(async () => held.size >= 5 && (await client.ok('GET', path)).completed === 7);
  return { path, held, open };
}
