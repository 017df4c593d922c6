import { extractContent } from './extract.js';

const extract = (html: string, url = 'https://www.gazette.example/a') => extractContent({ html, url });
const jsonLd = (data: unknown) => `<script type="application/ld+json">${JSON.stringify(data)}</script>`;

it.each([
  ['<title>Ferry is back | Gazette</title>', 'Ferry is back'],
  ['<title>Gazette - Ferry is back</title>', 'Ferry is back'],
  ['<title>Ferry is back – Town News</title><h1>Town News</h1><h2>Ferry is back</h2>', 'Ferry is back'],
  ['<title>Ferries - a history</title>', 'Ferries - a history'],
  ['<title>Gazette</title><h1>Fish &amp; chips</h1>', 'Fish & chips'],
  ['<title>The &lt;b&gt; element</title>', 'The <b> element'],
  ['<body><svg><title>Logo</title></svg><p>Words</p>', null],
])('finds the title of %s', async (html, title) => {
  expect((await extract(html)).title).toBe(title);
});

it.each([
  [jsonLd({ '@type': 'NewsArticle', author: [{ name: 'A. Reporter' }, 'B. Editor'] }), 'A. Reporter, B. Editor'],
  [jsonLd({ '@graph': [{ author: { '@id': '#a' } }, { '@id': '#a', name: 'A. Reporter' }] }), 'A. Reporter'],
  ['<script type="application/ld+json">{broken</script><meta name="author" content="A. Reporter">', 'A. Reporter'],
  ['<meta property="article:author" content="https://x.example/a"><p class="byline">By A. Reporter</p>', 'A. Reporter'],
  ['<div id="comments"><span class="author">A. Reader</span></div>', null],
])('finds the author of %s', async (html, author) => {
  expect((await extract(html)).author).toBe(author);
});

it.each([
  [jsonLd({ datePublished: '2024-05-03T10:00:00+0200' }), '2024-05-03T08:00:00.000Z'],
  ['<meta property="article:published_time" content="2024-05-03 10:00">', '2024-05-03T10:00:00.000Z'],
  ['<time>May 3, 2024</time>', '2024-05-03T00:00:00.000Z'],
  ['<meta name="date" content="0001-01-01"><time datetime="2024-05-03">Friday</time>', '2024-05-03T00:00:00.000Z'],
  ['<time>3. März 2024, 10:00 Uhr MEZ</time>', '2024-03-03T09:00:00.000Z'],
  ['<time>February 30, 2024</time>', null],
  ['<time>03/05/2024</time>', null],
])('finds the date of %s', async (html, date) => {
  expect((await extract(html)).publishedAt).toBe(date);
});

it('takes the date from the address when the page has none', async () => {
  expect((await extract('', 'https://gazette.example/2024/05/03/ferry')).publishedAt).toBe('2024-05-03T00:00:00.000Z');
});

const spanish = 'El transbordador volvió al puerto el lunes, después de pasar todo el invierno en el astillero.';

it.each([
  ['', spanish, 'es'],
  ['en', spanish, 'es'],
  ['xx', spanish, 'es'],
  ['de', 'The ferry came back to the harbour on Monday, and the town turned out to see her.', 'en'],
  ['', 'Ferry service resumes Monday after long winter repairs.', 'en'],
  ['en', '渡轮在船坞里度过了整个冬天，星期一终于回到了港口。', 'zh'],
  ['jp', 'フェリーは冬の修理を終えて、月曜日に港へ戻りました。', 'ja'],
  ['', 'Kapal feri itu kembali ke pelabuhan pada hari Senin karena perbaikannya sudah selesai.', 'id'],
  ['cy', 'Daeth y fferi yn ôl i’r harbwr ddydd Llun ar ôl gaeaf hir yn y doc sych.', 'cy'],
  ['pt_BR', 'Olá', 'pt'],
  ['', '12345', null],
])('finds the language of a page marked "%s" that says %s', async (declared, text, language) => {
  expect((await extract(`<html lang="${declared}"><p>${text}</p></html>`)).language).toBe(language);
});

it("gives what the page says of itself, and the whole page's headings and links", async () => {
  const { metadata } = await extract(`<base href="/news/"><link rel="Canonical" href="ferry">
    <meta name="description" content=" The ferry
      is back "><meta property="og:description" content="Another"><meta name="ROBOTS" content="noindex">
    <meta property="og:image" content="/ferry.jpg"><meta property="og:site_name" content="Gazette">
    <nav><h2>Sections</h2><a href="/" rel="Home"><img src="logo.png" alt="Front page"></a><a href="javascript:open()">Menu</a></nav>
    <h1>Ferry <em>is</em> back</h1><h3></h3><a href="times#today"><h4>Times</h4><p>Today</p></a>
    <footer><a href="mailto:desk@gazette.example">Write</a><a href="mailto:desk@gazette.example">Write</a></footer>`);
  expect(metadata).toEqual({
    description: 'The ferry is back',
    canonical: 'https://www.gazette.example/news/ferry',
    robots: 'noindex',
    image: 'https://www.gazette.example/ferry.jpg',
    siteName: 'Gazette',
    headings: [
      { level: 2, text: 'Sections' },
      { level: 1, text: 'Ferry is back' },
      { level: 4, text: 'Times' },
    ],
    links: [
      { url: 'https://www.gazette.example/', text: 'Front page', rel: 'home' },
      { url: 'https://www.gazette.example/news/times#today', text: 'Times Today', rel: null },
      { url: 'mailto:desk@gazette.example', text: 'Write', rel: null },
    ],
  });
});

it('keeps the navigation and the footer of a whole page, but not its scripts', async () => {
  const html = '<nav><a href="/">Front</a></nav><script>x()</script><main><p>Words</p></main><footer>Rights</footer>';
  const url = 'https://www.gazette.example/a';
  expect((await extractContent({ html, url })).text).toBe('Words');
  expect((await extractContent({ html, url, wholePage: true })).markdown).toBe(
    '[Front](https://www.gazette.example/)\n\nWords\n\nRights',
  );
});
