import { gzipSync } from 'node:zlib';
import { parseRobots } from '../../scraping/fetching/robots-rules.js';
import { pageKey } from './page-address.js';
import { readSitemap } from './read-sitemap.js';
import { patternProblem, selectLinks } from './select-links.js';

const SITE = 'https://site.example';
const SCOPE = { include: [], exclude: [], filterOn: 'path', subdomains: false, belowStart: false, ignoreQuery: false };

function select(addresses: string[], scope = {}, filter = {}) {
  const links = addresses.map((address) => ({ url: new URL(address, SITE).href, title: null }));
  const { pages, disallowed } = selectLinks({
    links,
    filter: { scope: { ...SCOPE, ...scope }, start: SITE, landed: SITE, ...filter },
  });
  const short = ({ url }: { url: string }) => url.replace(SITE, '');
  return [...pages.map(short), ...disallowed.map((link) => `not ${short(link)}`)];
}

describe("a page's key", () => {
  it.each([
    'http://www.site.example/a-b?x=1&y=2',
    'https://SITE.example:443/a-b/?y=2&x=1#top',
    'https://site.example/a%2db/index.html?x=1&utm_source=letter&y=2&fbclid=3',
    'https://me:secret@site.example/a-b;jsessionid=F00?x=1&y=2&PHPSESSID=4',
  ])('is the same for %s', (spelling) => {
    expect(pageKey(spelling, false)).toBe(pageKey(`${SITE}/a-b?x=1&y=2`, false));
  });

  it('differs by port, case of the path, query and an escaped slash', () => {
    const addresses = ['/a/b', '/a/B', '/a%2Fb', '/a/b?page=2', '/a/b?page=3', ':8080/a/b'];
    expect(new Set(addresses.map((rest) => pageKey(SITE + rest, false))).size).toBe(addresses.length);
    expect(pageKey(`${SITE}/a?page=2`, true)).toBe(pageKey(`${SITE}/a`, true));
  });
});

describe('selecting links', () => {
  it('keeps each page of the site once, without fragments, tracking and logins', () => {
    const own = ['/a?utm_medium=x#b', '/a/', 'https://me:pw@site.example/b', 'http://www.site.example/c', '/d.pdf'];
    const others = ['mailto:a@site.example', '//blog.site.example/', '//notsite.example/', '//site.example:81/'];
    const files = ['/logo.PNG', '/all.zip?v=2', `/${'long/'.repeat(500)}`];
    expect(select([...own, ...others, ...files])).toEqual(['/a', '/b', 'http://www.site.example/c', '/d.pdf']);
    expect(select(others, { subdomains: true })).toEqual(['https://blog.site.example/']);
  });

  it('filters by path, escaped or not, or by the whole address', () => {
    const links = ['/docs/a', '/docs/old/b', '/blog?from=/docs', '/café'];
    expect(select(links, { include: ['/docs', '^/café$'], exclude: ['(?i)/OLD/'] })).toEqual(['/docs/a', '/caf%C3%A9']);
    expect(select(links, { include: ['example/blog\\?'], filterOn: 'url' })).toEqual(['/blog?from=/docs']);
  });

  it.each([
    ['/docs', '/docs', ['/docs', '/docs/a']],
    ['/docs/index.html', '/docs/index.html', ['/docs', '/docs/a']],
    ['/docs', '/docs/intro', ['/docs', '/docs/a']],
    ['/docs', '/manual/', ['/manual/b']],
  ])('stays below %s when that leads to %s', (start, landed, expected) => {
    const filter = { start: SITE + start, landed: SITE + landed };
    expect(select(['/', '/docs', '/docs/a', '/docs-old', '/manual/b'], { belowStart: true }, filter)).toEqual(expected);
  });

  it('sets apart what robots.txt forbids, and still takes an allowed spelling of that page', () => {
    const robots = parseRobots(Buffer.from('User-agent: *\nDisallow: /*?\nSITEMAP: https://site.example/é.xml # all'));
    expect(robots.sitemaps).toEqual([`${SITE}/é.xml`]);
    expect(select(['/a?print', '/a'], { ignoreQuery: true }, { robots })).toEqual(['/a', 'not /a?print']);
  });

  it('names a pattern that RE2 refuses, or that is too costly', () => {
    expect(patternProblem({ include: ['^/a+$'], exclude: ['b', '(?=c)'] })).toMatch(/^exclude\.1: .*RE2/);
    expect(patternProblem({ include: ['(?:abc){1000}'], exclude: [] })).toBe('include.0: repeats too much');
    expect(patternProblem({ include: ['(a+)+$'], exclude: [] })).toBeUndefined();
  });
});

describe('reading a sitemap', () => {
  const read = (file: string | Buffer) =>
    readSitemap({ url: `${SITE}/map`, bytes: Buffer.from(file), maxBytes: 2 ** 20 });
  const PAGE = `${SITE}/a?x=1&y=2`;
  const ESCAPED = PAGE.replace('&', '&amp;');

  it.each([
    [
      'XML',
      `\ufeff\n<?xml version="1.0"?><urlset><url><loc>\n ${ESCAPED} </loc><image:image><image:loc>${SITE}/i</image:loc></image:image></url></urlset>`,
    ],
    ['XML with a prefix', `<s:urlset><s:url><s:loc><![CDATA[${PAGE}]]></s:loc></s:url></s:urlset>`],
    ['gzip', gzipSync(`<urlset><url><loc>${ESCAPED}</loc></url><url><loc>ftp://site.example/</loc></url></urlset>`)],
    ['text', `${PAGE}\r\n\r\n`],
    ['RSS', `<rss><channel><link>${SITE}</link><item><link>${ESCAPED}</link></item></channel></rss>`],
    ['Atom', `<feed><entry><link rel="edit" href="/e"/><link href="${ESCAPED}"/></entry></feed>`],
  ])('takes the pages from %s', (_, file) => {
    expect(read(file)).toEqual({ links: [{ url: PAGE, title: null }], sitemaps: [], exists: true });
  });

  it("takes an index's sitemaps, and a news item's title", () => {
    expect(read('<sitemapindex><sitemap><loc>/b.xml.gz</loc></sitemap></sitemapindex>')).toMatchObject({
      links: [],
      sitemaps: [`${SITE}/b.xml.gz`],
    });
    const news = '<urlset><url><loc>/n</loc><news:news><news:title>Tides</news:title></news:news></url></urlset>';
    expect(read(news).links).toEqual([{ url: `${SITE}/n`, title: 'Tides' }]);
  });

  it('takes only the first title of an item', () => {
    const item = '<item><title>One</title><itunes:title>One</itunes:title><link>/1</link></item>';
    expect(read(`<rss><channel>${item}</channel></rss>`).links).toEqual([{ url: `${SITE}/1`, title: 'One' }]);
  });

  it('keeps the whole items of a file that is cut off, and says so', () => {
    expect(read('<urlset><url><loc>/whole</loc></url><url><loc>/ha')).toMatchObject({
      links: [{ url: `${SITE}/whole` }],
      problem: 'It is cut off or malformed.',
    });
  });

  it.each([
    ['<!doctype html><html><body><a href="/a">Not found', 'It is not a sitemap.'],
    ['Not found', 'It is not a sitemap.'],
    [gzipSync(' '.repeat(2 ** 21)), 'It is over 1 MiB.'],
    [gzipSync('<urlset/>').subarray(0, 12), 'Its gzip compression is corrupt.'],
    [`<urlset>${'<url>'.repeat(100_000)}`, 'Its elements nest more than 32 deep.'],
  ])('says what is wrong with file %#', (file, problem) => {
    expect(read(file)).toMatchObject({ links: [], sitemaps: [], problem });
  });
});
