import type { Watch } from '../../feeds/watching/watch.js';
import { readWatchedPage } from './read-watched-page.js';

const url = 'https://example.com/shop/';
const now = Date.parse('2026-03-12T10:41:00Z');
const PROSE =
  '<p>The kettle is made of steel, boils a litre in three minutes, and switches itself off when it is empty.</p>';

const page = (content: string) =>
  `<title>Kettle</title><nav><a href="/">Home</a></nav><main><h1>Kettle</h1>${PROSE}${content}${PROSE.replace('kettle', 'lid')}</main>`;

function read(html: string, watch: Watch, baseline?: string, contentType = 'text/html; charset=utf-8') {
  const result = readWatchedPage({ bytes: Buffer.from(html), url, contentType, watch, baseline, now });
  if ('unreadable' in result) throw new Error(result.unreadable);
  return { items: JSON.parse(result.feed).items, baseline: result.baseline };
}

/** The item for going from one document to the other, if there is one. */
function change(before: string, after: string, selector: string | null = null, contentType?: string) {
  const watch = { kind: 'page', selector } as const;
  return read(after, watch, read(before, watch, undefined, contentType).baseline, contentType).items[0];
}

it.each([
  [
    '<div class="ad-slot"><p>Buy shoes, and get a free pair of laces with each.</p></div>',
    '<div class="ad-slot"><p>Hats from $5</p></div>',
  ],
  ['<p><b>Advertisement</b> Try our shoes, which last for years.</p>', '<p><b>Advertisement</b> Try our hats.</p>'],
  [`<div class="ads"><script>${'a;'.repeat(200)}</script><a href="/">${PROSE.repeat(4)}</a>Shoes</div>`, ''],
  ['<p>Sponsored: shoes from $9</p>', ''],
  ['<p>It is 10:41:07.</p>', '<p>It is 10:56:19.</p>'],
  ['<p>Updated 10:26 -05:00</p>', '<p>Updated 10:41 -05:00</p>'],
  ['<p>10:41</p>', '<p>10:56 AM</p>'],
  ['<p>Last updated: 11 March 2026 at 23:10 GMT</p>', '<p>Last updated: 12 March 2026 at 10:41 GMT</p>'],
  ['<p>Page generated at 2026-03-12T10:26:00.123Z</p>', '<p>Page generated at 2026-03-12T10:41:00.456Z</p>'],
  ['<p>Wednesday, 11 March 2026</p>', '<p>Thursday, 12 March 2026</p>'],
  ['<p>Posted 59 minutes ago, 1,204 views</p>', '<p>Posted an hour ago, 1,310 views</p>'],
  ['<p>Stand: 12.03.2026, 10:26 Uhr</p>', '<p>Stand: 12.03.2026, 10:41 Uhr</p>'],
  ['<p>Mis à jour le 12/03/2026 à 10:26</p>', '<p>Mis à jour le 12/03/2026 à 10:41</p>'],
  ['<p>Publicado hace 5 minutos</p>', '<p>Publicado hace 2 horas</p>'],
  ['<p>Aktualisiert vor 5 Minuten</p>', '<p>Aktualisiert vor 20 Minuten</p>'],
  ['<p>The sale ends in 3h 20m</p>', '<p>The sale ends in 3h 5m</p>'],
  ['<p><a href="/a?session=1">Manual</a></p>', '<p>\n<a class="new" href="/a?session=2">Manual</a></p>'],
])('sees no change from %s to %s', (before, after) => {
  expect(change(page(before), page(after))).toBeUndefined();
  expect(change(page(before), page(after), 'main')).toBeUndefined();
});

it.each([
  ['<p>Price: $19.99</p>', '<p>Price: $17.49</p>', '$19.99 → $17.49'],
  ['<p>$19.99, as of 10:26</p>', '<p>$17.49, as of 10:26</p>', '$19.99 → $17.49'],
  ['<p>We open at 9:00.</p>', '<p>We open at 10:00.</p>', '9:00 → 10:00'],
  ['<p>Wir öffnen um 9:00 Uhr</p>', '<p>Wir öffnen um 10:00 Uhr</p>', '9:00 → 10:00'],
  ['<p>4 June 2026</p>', '<p>5 June 2026</p>', '4 → 5'],
  ['<p>The concert is now on 5 May 2026</p>', '<p>The concert is now on 19 May 2026</p>', '5 → 19'],
  ['<p>Open today 9:00 - 17:00</p>', '<p>Open today 13:00 - 17:00</p>', '9:00 → 13:00'],
  [
    '<p>Slot 2026-05-05T09:00:00Z</p>',
    '<p>Slot 2026-04-20T14:30:00Z</p>',
    '2026-05-05T09:00:00Z → 2026-04-20T14:30:00Z',
  ],
  ['<p>Only 3 left</p>', '<p>Only 2 left</p>', '3 → 2'],
  ['<p>Updated 2.4.11</p>', '<p>Updated 2.4.12</p>', '2.4.11 → 2.4.12'],
  ['<p class="kt-adv-heading">Open daily</p>', '<p class="kt-adv-heading">Open weekly</p>', 'daily → weekly'],
  ['<p class="ad-price">$20</p>', '<p class="ad-price">$18</p>', '$20 → $18'],
  [
    `<section id="advertising">${PROSE.repeat(3)}<p>We never share it.</p></section>`,
    `<section id="advertising">${PROSE.repeat(3)}<p>We may share it.</p></section>`,
    'never → may',
  ],
  ['', '<p>Now in red.</p>', 'added “Now in red.”'],
  ['<p>Now in red.</p>', '', 'removed “Now in red.”'],
  ['<p>Red is in stock, for $5</p>', '<p>Red has sold out, for $6</p>', 'is in stock → has sold out, and 1 more'],
])('sees the change from %s to %s', (before, after, summary) => {
  expect(change(page(before), page(after)).title).toBe(`Kettle: ${summary}`);
});

it('shows each changed line after the one before it, as text, and leaves out a clock that also moved', () => {
  const shop = (price, time) =>
    `<div><p>Blue &lt;b&gt;</p><p>Price: ${price}</p><p>In stock</p><p>Updated ${time}</p></div>`;
  expect(change(shop('$20', '10:26'), shop('&lt;i&gt;$18', '10:41'), 'div').content_html).toBe(
    '<p>Blue &lt;b&gt;</p><p>Price: <del>$20</del> <ins>&lt;i&gt;$18</ins></p>',
  );
});

it.each([
  (price) => `<div class="buy"><span>$${price}</span></div>`,
  (price) => `<aside class="buy-box"><p>${price} €</p></aside>`,
  (price) =>
    `<script type="application/ld+json">{"@type":"Product","offers":{"price":${price},"priceCurrency":"USD"}}</script>`,
])('sees a price beside a description that passes for an article (%#)', (priceIn) => {
  const shop = (price) => `<title>Kettle</title><h1>Kettle</h1>${priceIn(price)}<article>${PROSE.repeat(20)}</article>`;
  expect(change(shop(20), shop(18)).title).toMatch(/^Kettle: \$?20 → \$?18$/);
});

it.each([
  ['button', '<button>Buy</button>', '<button>Sold out</button>'],
  ['[itemprop=price]', '<meta itemprop="price" content="20">', '<meta itemprop="price" content="18">'],
  ['table > tbody > tr > td:nth-child(2)', '<table><tr><td>A<td>1</table>', '<table><tr><td>A<td>2</table>'],
  ['.departure', '<p class="departure">10:26</p>', '<p class="departure">10:41</p>'],
  ['.notice', '<p class="notice">Closed today</p>', '<p class="notice"></p>'],
])('watches what %s matches', (selector, before, after) => {
  expect(change(before, after, selector)).toBeDefined();
  expect(change(before, `${before}<h2>Other news</h2>`, selector)).toBeUndefined();
});

it('watches plain text line by line', () => {
  expect(change('a\nversion 1.2\n', 'a\r\nversion 1.3', null, 'text/plain').title).toBe('example.com/shop/: 1.2 → 1.3');
});

it('shows a page that was rewritten past the limits of a diff as removed and added', () => {
  const lines = (word) => Array.from({ length: 1500 }, (_, n) => `${word}${n}`).join('\n');
  expect(change(lines('a'), lines('b'), null, 'text/plain').content_html).toMatch(
    /^<p><del>a0<br>.*a1499<\/del> <ins>b0<br>/,
  );
});

describe('links', () => {
  const NEWS = `<base href="/news/"><article><a href="one"><img src="1.png" alt=""></a><h2><a href="one?utm_source=x">First</a></h2>
    <time datetime="2026-03-01">1 March</time> by <a href="/ann">Ann</a></article>
    <ul><li><a href="two">Second</a></li><li><a href="mailto:a@example.com">Write</a></li><li><a href="two">2</a></li></ul>`;
  const links = (selector) => read(NEWS, { kind: 'links', selector }).items;

  it.each([
    ['h2 a', ['one First']],
    ['h2', ['one First']],
    ['article', ['one First']],
    ['ul', ['two Second']],
    ['a[href^=one], li a', ['one First', 'two Second']],
  ])('gives each address that %s leads to once', (selector, expected) => {
    expect(links(selector).map((item) => `${item.url.replace('https://example.com/news/', '')} ${item.title}`)).toEqual(
      expected,
    );
  });

  it("takes a teaser's date and content", () => {
    expect(links('article')[0]).toMatchObject({
      date_published: '2026-03-01',
      content_html: expect.stringContaining('src="https://example.com/news/1.png"'),
    });
  });
});

it.each([
  ['<p>Text</p>', { kind: 'page', selector: '.gone' }, 'matches nothing'],
  ['<p>Text</p>', { kind: 'links', selector: 'p' }, 'matches no link'],
  ['<p></p>', { kind: 'page', selector: 'p' }, 'has no text'],
  ['<div id="root"></div><script src="/app.js"></script>', { kind: 'page', selector: null }, 'without its scripts'],
  ['<p>A</p>'.repeat(500), { kind: 'page', selector: `b${' ~ p'.repeat(8)}` }, 'takes too long'],
  ['%PDF-1.7', { kind: 'page', selector: null }, 'neither a web page'],
  [`<p>${'word '.repeat(41_000)}</p>`, { kind: 'page', selector: null }, '200,000 characters'],
  [
    Array.from({ length: 2001 }, (_, n) => `<a href="/${n}">A</a>`).join(''),
    { kind: 'links', selector: 'a' },
    '2,000 links',
  ],
] as const)('says why it cannot watch a page (%#)', (html, watch, reason) => {
  expect(() => read(html, watch)).toThrow(reason);
});
