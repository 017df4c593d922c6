import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { Feedlog, PASSWORD, type User } from '../support/feedlog.js';
import { eventTypes, scraped } from '../support/scraping.js';
import {
  crawl,
  crawled,
  crawlEnded,
  endless,
  redirect,
  Site,
  sitemapIndex,
  stallCrawl,
  urlset,
} from '../support/site.js';
import { until } from '../support/until.js';

const feedlog = Feedlog.forTests({ TRANSLATION_PROVIDER: 'none' });
const siteWith = Site.forTests();

let user: User;
beforeAll(async () => (user = await feedlog.user()));

const withSitemaps = () =>
  siteWith(
    (path, origin) =>
      ({
        '/robots.txt': `User-agent: *\nDisallow: /private\nSitemap: ${origin}/sitemap-index`,
        '/sitemap-index': sitemapIndex(['/sitemap-1.gz', '/sitemap-gone', '/sitemap-index'].map((to) => origin + to)),
        '/sitemap-1.gz': gzipSync(urlset(['/a', '/listed', '/private/b'].map((to) => origin + to))),
        '/': ['/a', '/a#top', '/private/a'],
        '/a': ['/deep'],
        '/listed': [],
        '/deep': [],
      })[path],
  );

async function stalledCrawl(owner: User, options = {}) {
  const site = await siteWith({});
  return { site, ...(await stallCrawl(owner, site, options)) };
}

describe('a map', () => {
  it("lists a page's links and the sitemaps' pages, and fetches none of them", async () => {
    const { origin, ...site } = await withSitemaps();
    expect(await user.ok('POST', '/map', { url: origin })).toEqual({
      links: [
        { url: `${origin}/`, title: 'Page /' },
        { url: `${origin}/a`, title: 'To /a' },
        { url: `${origin}/listed`, title: null },
      ],
      warnings: [expect.stringMatching(/sitemap-gone: .* 404/)],
    });
    expect(
      site.requests
        .map(({ path }) => path)
        .sort()
        .join(' '),
    ).toBe('/ /robots.txt /sitemap-1.gz /sitemap-gone /sitemap-index');
    const paths = async (options: object) =>
      (await user.ok('POST', '/map', { url: origin, ...options })).links.map(({ url }) => url.replace(origin, ''));
    expect(await paths({ limit: 1 })).toEqual(['/']);
    expect(await paths({ sitemap: 'skip' })).toEqual(['/', '/a']);
    expect(await paths({ sitemap: 'only', exclude: '^/a$' })).toEqual(['/listed']);
    expect(await paths({ url: `${origin}/sitemap-1.gz` })).toEqual(['/a', '/listed']);
  });

  it('starts from a sitemap that is larger than a page may be', async () => {
    const { origin } = await siteWith(
      (_, origin) => (response) =>
        response.writeHead(200, { 'content-type': 'text/xml' }).end(urlset([`${origin}/a`]) + ' '.repeat(11 * 2 ** 20)),
    );
    expect(await user.ok('POST', '/map', { url: `${origin}/large.xml` })).toEqual({
      links: [{ url: `${origin}/a`, title: null }],
    });
  });

  it('says why it has nothing', async () => {
    const { origin } = await siteWith({});
    expect(await user.send('POST', '/map', { url: origin })).toMatchObject({
      status: 422,
      body: { detail: expect.stringContaining('404') },
    });
    const site = await siteWith({ '/': [], '/other': gzipSync(urlset([origin])) });
    const detail = async (body: object) => (await user.send('POST', '/map', body)).body.detail;
    expect(await detail({ url: site.origin, sitemap: 'only' })).toBe('url: The site has no sitemap.');
    expect(await detail({ url: `${site.origin}/other` })).toMatch(/None of its addresses is on 127/);
  });
});

describe('a crawl', () => {
  it('follows links and sitemaps within robots.txt, runs the stages, and keeps a history', async () => {
    const site = await withSitemaps();
    const { path, view, tasks, pages } = await crawled(user, site.origin, { stages: ['sentimentAnalysis'] });
    expect(view).toMatchObject({ status: 'completed', total: 4, completed: 4, failed: 0, disallowed: 2 });
    expect(pages).toEqual(['/', '/a', '/deep', '/listed']);
    expect(site.fetched.sort()).toEqual(pages);
    expect(await user.ok('GET', `/scrape/${tasks[1].taskId}`)).toEqual(tasks[1]);
    const withData = await user.list(`${path}/tasks?include=data&limit=3`);
    expect(withData.map(({ data }) => data.sentimentAnalysis.label)).toEqual(Array(4).fill('positive'));

    const history = await user.list(`${path}/history`);
    expect([history[0].type, history.at(-1).type]).toEqual(['CrawlRequested', 'CrawlEnded']);
    expect(history.filter(({ type }) => type === 'CrawlSitemapRead').map(({ data }) => data)).toMatchObject([
      { pages: 0, problem: null },
      { pages: 2, problem: null },
      { pages: 0, problem: expect.stringContaining('404') },
    ]);
    expect(await user.ok('GET', `${path}?at=${history[0].at}`)).toMatchObject({ status: 'in_progress', total: 1 });
    expect((await user.list('/crawl?status=completed'))[0]).toEqual(view);
    expect((await user.send('POST', `${path}/cancel`)).status).toBe(409);
  });

  it.each([
    [{ maxDepth: 0 }, ['/']],
    [{ maxDepth: 1 }, ['/', '/a', '/listed']],
    [{ limit: 2 }, ['/', '/a']],
    [{ sitemap: 'only' }, ['/', '/a', '/listed']],
    [{ sitemap: 'skip' }, ['/', '/a', '/deep']],
    [{ include: ['^/a$', 'ee', 'list'], exclude: ['listed'] }, ['/', '/a', '/deep']],
  ])('keeps to %j', async (options, expected) => {
    const site = await withSitemaps();
    expect((await crawled(user, site.origin, options)).pages).toEqual(expected);
    expect(site.fetched.sort()).toEqual(expected);
  });

  it('fetches each page once whatever leads to it, and nothing outside the site', async () => {
    const outside = await siteWith({ '/': [] });
    const site = await siteWith({
      '/': ['/a?utm_source=x', '/a#b', '/a/', '/old-a', '/one', '/two', '/away', '/file', '/gone', outside.origin],
      '/a': ['/index.html', '/?fbclid=1'],
      '/old-a': redirect('/a?utm_medium=y'),
      '/one': redirect('/new'),
      '/two': redirect('/new'),
      '/new': ['/new', '/one'],
      '/away': redirect(outside.origin),
      '/file': (response) => response.writeHead(200, { 'content-type': 'image/png' }).end(),
    });
    const { path, view } = await crawled(user, site.origin);
    expect(view).toMatchObject({ status: 'completed', total: 4, completed: 3, failed: 1, skipped: 4 });
    expect(site.fetched.sort().join(' ')).toBe('/ /a /away /file /gone /new /old-a /one /two');
    expect(outside.requests).toEqual([]);
    const codes = async (status: string) =>
      (await user.list(`${path}/tasks?status=${status}`)).map(({ error }) => error.code);
    expect(await codes('skipped')).toEqual(['duplicate', 'duplicate', 'out_of_scope', 'not_a_page']);
    expect(await codes('failed')).toEqual(['http_status']);
  });

  it('gives credentials and headers to their own origin only, even when the first page moves the site', async () => {
    const moved = await siteWith({ '/': ['/a'], '/a': [] });
    const site = await siteWith(
      (path, origin) =>
        ({ '/': [], '/sitemap.xml': urlset([`${origin}/b`]), '/b': [], '/go': redirect(moved.origin) })[path],
    );
    const [login, headers] = [site.origin.replace('//', '//me:zanzibar@'), { Cookie: 'session=zanzibar' }];
    const own = await crawled(user, login, { headers });
    expect(own.pages).toEqual(['/', '/b']);
    const sent = site.requests.filter(({ path }) => path !== '/robots.txt');
    expect(sent.map(({ headers }) => [headers.cookie, headers.authorization])).toEqual(
      Array(3).fill([headers.Cookie, `Basic ${btoa('me:zanzibar')}`]),
    );
    expect((await crawled(user, `${login}/go`, { headers })).pages).toEqual(['/a', '/go']);
    expect(moved.requests.filter(({ headers }) => headers.cookie ?? headers.authorization)).toEqual([]);
    expect(JSON.stringify([own, await user.list(`${own.path}/history`)])).not.toContain('zanzibar');
  });

  it('starts from a sitemap, and fails with the error of any other first page that it cannot scrape', async () => {
    const { origin } = await withSitemaps();
    expect((await crawled(user, `${origin}/sitemap-1.gz`)).pages).toEqual(['/a', '/deep', '/listed']);
    expect((await crawled(user, `${origin}/private`)).view).toMatchObject({
      status: 'failed',
      total: 1,
      failed: 1,
      error: { code: 'robots_disallowed' },
    });
  });

  it('starts, as a map does, from a sitemap in plain text that has moved to another host', async () => {
    const list = (origin: string) => (response) =>
      response.writeHead(200, { 'content-type': 'text/plain' }).end(`${origin}/a\n${origin}/b\n`);
    const moved = await siteWith((path, origin) => (path === '/sitemap.txt' ? list(origin) : []));
    const url = `${(await siteWith({ '/sitemap.txt': redirect(`${moved.origin}/sitemap.txt`) })).origin}/sitemap.txt`;
    expect((await crawled(user, url)).pages).toEqual(['/a', '/b']);
    expect((await user.ok('POST', '/map', { url })).links).toMatchObject([
      { url: `${moved.origin}/a` },
      { url: `${moved.origin}/b` },
    ]);
  });

  it('leaves its delay between pages', async () => {
    const { tasks } = await crawled(user, (await siteWith(endless)).origin, { limit: 2, delaySeconds: 1 });
    expect(Date.parse(tasks[1].createdAt)).toBeGreaterThanOrEqual(Date.parse(tasks[0].updatedAt) + 1000);
  });

  it('names a bad pattern, and starts once for one idempotency key', async () => {
    const { origin: url } = await siteWith({ '/': [] });
    expect((await user.send('POST', '/crawl', { url, exclude: ['/docs/**'] })).body.detail).toMatch(/^exclude\.0: /);
    const start = (key: string) => user.send('POST', '/crawl', { url, stages: [] }, { 'idempotency-key': key });
    const [first, again, other] = await Promise.all(['a', 'a', 'b'].map(start));
    expect([first!.status, first!.headers.get('location')]).toEqual([202, `/crawl/${first!.body.crawlId}`]);
    expect(again!.body).toEqual(first!.body);
    expect(other!.body).not.toEqual(first!.body);
    expect((await start('')).body.detail).toMatch(/^Idempotency-Key: /);
  });

  it("lets its own user's single scrape of the same site pass, and goes on when one of its tasks is erased", async () => {
    const { site, path, open } = await stalledCrawl(user, { limit: 20 });
    expect(await scraped(user, `${site.origin}/single`, { stages: [] })).toMatchObject({ status: 'completed' });
    const [unfinished] = await user.list(`${path}/tasks?status=in_progress`);
    await user.ok('DELETE', `/scrape/${unfinished.taskId}`);
    await until(async () => (await user.ok('GET', path)).skipped === 1);
    open();
    expect(await crawlEnded(user, path)).toMatchObject({ status: 'completed', total: 20, completed: 20 });
  });

  it('counts a task that is erased as soon as it has completed', async () => {
    let erasing: Promise<unknown> | undefined;
    // The crawl reads the sitemap after the first task has completed, and before it counts that page.
    const sitemap = async (response) => {
      const [{ taskId }] = await user.list(`${await started}/tasks`);
      erasing = user.ok('DELETE', `/scrape/${taskId}`);
      await Promise.race([erasing, sleep(500)]);
      response.writeHead(404).end();
    };
    const { origin } = await siteWith({ '/': ['/a'], '/a': [], '/sitemap.xml': sitemap });
    const started = crawl(user, origin);
    expect(await crawlEnded(user, await started)).toMatchObject({ completed: 2, skipped: 0 });
    await erasing;
    expect(await user.list(`${await started}/tasks`)).toMatchObject([{ url: `${origin}/a` }]);
  });

  it('stops when it is cancelled and keeps its pages, until it is erased with them', async () => {
    const { site, path, held } = await stalledCrawl(user);
    expect(await user.ok('POST', `${path}/cancel`)).toMatchObject({ status: 'cancelled', completed: 7 });
    await until(() => held.size === 0);
    const tasks = await user.list(`${path}/tasks`);
    expect(tasks.map(({ status }) => status)).toEqual(Array(7).fill('completed'));

    await user.ok('DELETE', path);
    for (const gone of [path, `${path}/tasks`, `${path}/history`, `/scrape/${tasks[6].taskId}`])
      expect((await user.get(gone)).status).toBe(404);
    await until(async () => !(await feedlog.logText()).includes(`${site.origin}/`));
  });

  it('stops when its account is erased', async () => {
    const leaver = await feedlog.user();
    const { site, held } = await stalledCrawl(leaver);
    await leaver.ok('DELETE', '/user', { password: PASSWORD });
    await until(async () => held.size === 0 && !(await feedlog.logText()).includes(`${site.origin}/`));
  });

  it('fails when its account runs out of room', async () => {
    const small = await feedlog.user();
    const { site, path, open } = await stalledCrawl(small);
    await feedlog.operator.ok('PUT', `/admin/users/${small.id}`, { quotaBytes: 1 });
    open();
    expect(await crawlEnded(small, path)).toMatchObject({ status: 'failed', error: { code: 'over_quota' } });
    expect((await small.send('POST', '/crawl', { url: site.origin })).status).toBe(507);
  });

  it('survives a kill and the loss of MongoDB, fetches no finished page again, and ends on an endless site [slow]', async () => {
    const done = await siteWith(endless);
    const finished = await crawled(user, done.origin, { limit: 3 });
    const history = await eventTypes(user, finished.path);
    const { site, path, held, open } = await stalledCrawl(user, { limit: 20 });
    const interrupted = [...held.values()];
    await feedlog.stop('SIGKILL');
    await until(() => held.size === 0);
    await feedlog.start();
    await until(() => held.size === 5);
    interrupted.push(...held.values());
    await feedlog.stop();
    await until(() => held.size === 0);
    open();
    rmSync(join(feedlog.dataDir, 'mongo'), { recursive: true });
    // This start also serves the tests below, which saves one.
    feedlog.settings.RATE_LIMIT = 'on';
    await feedlog.start();

    expect(await crawlEnded(user, path)).toMatchObject({ status: 'completed', total: 20, completed: 20 });
    const pages = (await user.list(`${path}/tasks`)).map(({ url }) => new URL(url).pathname);
    expect(new Set(pages).size).toBe(20);
    expect(site.fetched.sort()).toEqual([...pages, ...interrupted].sort());
    expect(await user.ok('GET', finished.path)).toEqual(finished.view);
    expect([done.fetched.length, await eventTypes(user, finished.path)]).toEqual([3, history]);
  }, 150_000);
});

describe('with the default limits', () => {
  beforeAll(async () => {
    if (feedlog.settings.RATE_LIMIT === 'on') return;
    feedlog.settings.RATE_LIMIT = 'on';
    await feedlog.restart();
  });

  it.each([
    ['the pause between requests to a host', '', 100],
    ['a Crawl-delay', 'User-agent: *\nCrawl-delay: 0.25', 250],
  ])('a crawl keeps to %s, and a single scrape of that host passes it', async (_, robots, gapMs) => {
    const many = Array.from({ length: 100 }, (_, page) => `/${page}`);
    const site = await siteWith((path) => (path === '/robots.txt' ? robots : many));
    const began = Date.now();
    const path = await crawl(user, site.origin, { sitemap: 'skip' });
    await until(() => site.fetched.length > 1);
    expect(await scraped(user, `${site.origin}/single`, { stages: [] })).toMatchObject({ status: 'completed' });
    expect(await user.ok('POST', `${path}/cancel`)).toMatchObject({ status: 'cancelled' });
    expect(site.fetched.length).toBeLessThanOrEqual(1 + (Date.now() - began) / gapMs);
    // The crawl had 32 tasks waiting when the single scrape came.
    expect(site.fetched.indexOf('/single')).toBeLessThan(32);
  });

  it('a user may run twenty crawls at once', async () => {
    const [owner, { origin: url }] = await Promise.all([feedlog.user(), siteWith({ '/': () => undefined })]);
    const answers = await Promise.all(Array.from({ length: 21 }, () => owner.send('POST', '/crawl', { url })));
    expect(answers.filter(({ status }) => status !== 202)).toMatchObject([
      { status: 429, body: { detail: expect.stringContaining('20 running crawls') } },
    ]);
  });
});
