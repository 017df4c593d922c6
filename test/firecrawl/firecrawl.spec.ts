import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { gzipSync } from 'node:zlib';
import { Firecrawl } from '@mendable/firecrawl-js';
import which from 'which';
import { Feedlog, type User } from '../support/feedlog.js';
import { crawlEnded, endless, pageWith, redirect, Site, urlset } from '../support/site.js';
import { until } from '../support/until.js';
import { startMcpServer } from './mcp-server.js';

const feedlog = Feedlog.forTests();
const siteWith = Site.forTests();

const hasChromium = process.env.CHROMIUM_BIN ?? which.sync('chromium', { nothrow: true });

const PICTURE = `data:image/png;base64,${'iVBO'.repeat(1000)}`;
const HOME = pageWith('Home', ['/docs/', '/blog']).replace('</article>', `<p><img alt="Chart" src="${PICTURE}"></p>$&`);

let user: User;
let apiKey: string;
let sdk: Firecrawl;
let site: Site;

/** The SDK makes its requests through `node:http`, which nothing else in this process does. */
const hostsCalled = new Set<string>();
const record = ({ request }) => hostsCalled.add(request.getHeader('host'));

beforeAll(async () => {
  process.env.no_proxy = '*';
  subscribe('http.client.request.start', record);
  user = await feedlog.user();
  apiKey = (await user.ok('POST', '/apikeys', { name: 'Firecrawl', scope: 'scrape' })).token;
  sdk = new Firecrawl({ apiKey, apiUrl: feedlog.url });
  site = await siteWith(
    (path, origin) =>
      ({
        '/robots.txt': 'User-agent: *\nDisallow: /docs/private',
        '/sitemap.xml': urlset([`${origin}/docs/listed`]),
        '/maps/blog.gz': gzipSync(urlset([`${origin}/docs/listed`])),
        '/': HOME,
        '/start': redirect('/'),
        '/blog': [],
        '/docs/': ['/blog', '/docs/tides', '/docs/gone', '/docs/private'],
        '/docs/tides': ['/docs/deep'],
        '/docs/listed': ['/docs/from-listed'],
        '/docs/from-listed': [],
        '/docs/deep': [],
        '/never': () => undefined,
      })[path],
  );
});

afterAll(() => {
  unsubscribe('http.client.request.start', record);
  expect([...hostsCalled].filter((host) => `http://${host}` !== feedlog.url)).toEqual([]);
});

const pathsOf = (documents) => documents.map(({ metadata }) => new URL(metadata.sourceURL).pathname).sort();
const refusal = (status: number, message: RegExp, code?: string) => ({
  status,
  message: expect.stringMatching(message),
  ...(code && { code }),
});

describe("Firecrawl's SDK", () => {
  it('scrapes a page in the formats that it asks for', async () => {
    const plain = await sdk.scrape(`${site.origin}/start`.replace('http://', ''));
    expect(plain).toEqual({
      markdown: expect.stringContaining('tidal power station'),
      metadata: expect.objectContaining({
        title: 'Home',
        sourceURL: `${site.origin}/start`,
        url: `${site.origin}/`,
        statusCode: 200,
      }),
    });
    expect(plain.markdown).not.toMatch(/To \/blog|base64/);
    expect(hostsCalled.size).toBe(1);

    const formats = ['markdown', 'html', { type: 'rawHtml' }, 'links'];
    const options = { formats, onlyMainContent: false, headers: { 'X-Key': 'mine' } };
    const whole = await sdk.scrape(site.origin, options);
    expect(whole).toMatchObject({ rawHtml: HOME, links: [`${site.origin}/docs/`, `${site.origin}/blog`] });
    for (const format of [whole.markdown, whole.html]) expect(format).toContain('To /blog');
    expect(site.requests.at(-1)!.headers['x-key']).toBe('mine');
  });

  (hasChromium ? it : it.skip)('takes a screenshot (needs Chromium)', async () => {
    const formats = [{ type: 'screenshot', viewport: { width: 400, height: 320 } }];
    const { screenshot } = await sdk.scrape(`${site.origin}/blog`, { formats });
    const png = Buffer.from(screenshot!.replace('data:image/png;base64,', ''), 'base64');
    expect([png.toString('latin1', 1, 4), png.readUInt32BE(16), png.readUInt32BE(20)]).toEqual(['PNG', 400, 320]);
  });

  it('gets the cause of each failure', async () => {
    await expect(sdk.scrape(`${site.origin}/gone`)).rejects.toMatchObject(refusal(422, /404/, 'http_status'));
    await expect(sdk.scrape(`${site.origin}/never`, { timeout: 50 })).rejects.toMatchObject(
      refusal(408, /in time/, 'SCRAPE_TIMEOUT'),
    );
    await expect(sdk.getCrawlStatus('c1')).rejects.toMatchObject(refusal(404, /no crawl/, 'NOT_FOUND'));
    const stranger = new Firecrawl({ apiKey: 'fc-wrong', apiUrl: feedlog.url });
    await expect(stranger.scrape(site.origin)).rejects.toMatchObject(refusal(401, /token/));
  });

  it('is told by name what is not supported, and may send what changes nothing', async () => {
    const url = `${site.origin}/blog`;
    const refused: [() => Promise<unknown>, RegExp][] = [
      [() => sdk.scrape(url, { formats: ['summary'] }), /format "summary"/],
      [() => sdk.scrape(url, { formats: [{ type: 'json', prompt: 'The title' }] }), /format "json"/],
      [() => sdk.scrape(url, { formats: [{ type: 'screenshot', quality: 50 }] }), /quality/],
      [() => sdk.scrape(url, { actions: [{ type: 'click', selector: 'a' }], mobile: true }), /^actions: .*; mobile: /],
      [() => sdk.scrape(url, { parsers: [{ type: 'pdf', maxPages: 1 }] }), /^parsers: /],
      [() => sdk.scrape(url, { removeBase64Images: false }), /^removeBase64Images: /],
      [() => sdk.map(url, { location: { country: 'DE' } }), /^location: /],
      [() => sdk.startCrawl(url, { allowExternalLinks: true }), /^allowExternalLinks: /],
      [() => sdk.startCrawl(url, { scrapeOptions: { proxy: 'stealth' } }), /^scrapeOptions\.proxy: /],
      [() => sdk.startCrawl(url, { includePaths: ['(?=a)'] }), /^includePaths\.0: /],
      [() => sdk.startBatchScrape([url], { appendToId: 'c1' }), /^appendToId: /],
      [() => sdk.startBatchScrape([url, 'nonsense'], { ignoreInvalidURLs: false }), /^urls\.1: /],
    ];
    for (const [call, message] of refused) await expect(call()).rejects.toMatchObject(refusal(400, message));
    await expect(sdk.search('tides')).rejects.toMatchObject(refusal(404, /not support \/v2\/search/));
    const unasked = { mobile: false, skipTlsVerification: true, fastMode: false, blockAds: true, maxAge: 14_400_000 };
    expect(
      await sdk.scrape(url, {
        ...unasked,
        storeInCache: true,
        removeBase64Images: true,
        parsers: ['pdf'],
        integration: 'n8n',
      }),
    ).toHaveProperty('markdown');
  });

  it('maps a site, or searches the map', async () => {
    const paths = async (path: string, options = {}) =>
      (await sdk.map(site.origin + path, options)).links.map(({ url }) => url.replace(site.origin, ''));
    expect(await paths('/')).toEqual(['/', '/docs/', '/blog', '/docs/listed']);
    expect(await paths('/docs/', { sitemap: 'skip' })).toEqual(['/docs/', '/docs/tides', '/docs/gone']);
    expect(await paths('/', { search: 'Listed docs', limit: 1 })).toEqual(['/docs/listed']);
  });

  it('crawls below a path, and lists the errors', async () => {
    const job = await sdk.crawl(`${site.origin}/docs/`, {
      maxDiscoveryDepth: 1,
      scrapeOptions: { formats: ['html'] },
      pollInterval: 1,
    });
    expect(job).toMatchObject({ status: 'completed', total: 4, completed: 4 });
    expect(pathsOf(job.data)).toEqual(['/docs/', '/docs/from-listed', '/docs/listed', '/docs/tides']);
    expect(Object.keys(job.data[0]!)).toEqual(['html', 'metadata']);
    expect(await sdk.getCrawlErrors(job.id)).toEqual({
      errors: [expect.objectContaining({ url: `${site.origin}/docs/gone`, code: 'http_status' })],
      robotsBlocked: [`${site.origin}/docs/private`],
    });
    expect(await sdk.cancelCrawl(job.id)).toBe(false);
  });

  it('is not kept to the folder of a sitemap that it starts from', async () => {
    const url = `${site.origin}/maps/blog.gz`;
    expect((await sdk.map(url)).links).toEqual([{ url: `${site.origin}/docs/listed` }]);
    const { id } = await sdk.startCrawl(url);
    await crawlEnded(user, `/crawl/${id}`);
    expect(pathsOf((await sdk.getCrawlStatus(id)).data)).toEqual(['/docs/from-listed', '/docs/listed']);
  });

  it('follows `next` through documents that are too large for one answer', async () => {
    const large = await siteWith(
      (path) => endless(path) && `${pageWith(path, endless(path)!)}<!--${'x'.repeat(1_100_000)}-->`,
    );
    const { id } = await sdk.startCrawl(large.origin, { limit: 6, scrapeOptions: { formats: ['rawHtml'] } });
    await crawlEnded(user, `/crawl/${id}`);
    const first = await sdk.getCrawlStatus(id, { autoPaginate: false });
    expect([first.data.length, first.next]).toEqual([4, expect.stringContaining(`${feedlog.url}/v2/crawl/${id}?`)]);
    expect(new Set(pathsOf((await sdk.getCrawlStatus(id)).data)).size).toBe(6);
  });

  it('cancels a crawl and a batch, and keeps what they have', async () => {
    const stalled = await siteWith({ '/': ['/never'], '/never': () => undefined });
    const crawl = await sdk.startCrawl(stalled.origin);
    const batch = await sdk.startBatchScrape([stalled.origin, `${stalled.origin}/never`], { maxConcurrency: 1 });
    await until(() => stalled.fetched.length === 4);
    expect((await sdk.getActiveCrawls()).crawls.map(({ id }) => id)).toEqual([crawl.id]);
    expect([await sdk.cancelCrawl(crawl.id), await sdk.cancelBatchScrape(batch.id)]).toEqual([true, true]);
    for (const job of [await sdk.getCrawlStatus(crawl.id), await sdk.getBatchScrapeStatus(batch.id)])
      expect([job.status, pathsOf(job.data)]).toEqual(['cancelled', ['/']]);
  });

  it('scrapes a batch once for its key, follows no links, and lists what it could not have', async () => {
    const invalid = ['nonsense', site.origin.replace('//', '//me:secret@')];
    const urls = [...['/docs/', '/start', '/gone', '/docs/private'].map((path) => site.origin + path), ...invalid];
    const started = await sdk.startBatchScrape(urls, { idempotencyKey: 'one' });
    expect(started).toEqual({
      id: started.id,
      url: `${feedlog.url}/v2/batch/scrape/${started.id}`,
      invalidURLs: invalid,
    });
    expect(await sdk.startBatchScrape(urls, { idempotencyKey: 'one' })).toEqual(started);
    await crawlEnded(user, `/crawl/${started.id}`);
    const job = await sdk.getBatchScrapeStatus(started.id);
    expect([job.status, job.total, pathsOf(job.data)]).toEqual(['completed', 2, ['/docs/', '/start']]);
    expect(await sdk.getBatchScrapeErrors(started.id)).toMatchObject({
      errors: [{ url: urls[2] }],
      robotsBlocked: [urls[3]],
    });
  });
});

it("serves the tools of Firecrawl's MCP server", async () => {
  const mcp = await startMcpServer(feedlog.url, apiKey, feedlog.dataDir);
  try {
    const url = `${site.origin}/docs/`;
    expect(
      await mcp.call('firecrawl_scrape', { url, formats: ['markdown'], onlyMainContent: true, maxAge: 1 }),
    ).toMatchObject({
      markdown: expect.stringContaining('tidal power station'),
    });
    expect((await mcp.call('firecrawl_map', { url, search: 'tides' })).links).toEqual([
      { url: `${url}tides`, title: 'To /docs/tides' },
    ]);
    const job = await mcp.call('firecrawl_crawl', { url, crawlEntireDomain: true, includePaths: ['^/blog'] });
    expect([job.status, pathsOf(job.data)]).toEqual(['completed', ['/blog', '/docs/']]);
    expect(await mcp.call('firecrawl_check_crawl_status', { id: job.id })).toEqual(job);
    await expect(mcp.call('firecrawl_scrape', { url, formats: ['branding'] })).rejects.toThrow(/format "branding"/);
  } finally {
    await mcp.stop();
  }
});
