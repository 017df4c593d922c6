import { extractContent } from './extract.js';
import { MAX_DEPTH, MAX_ELEMENTS } from './dom/parse-page.js';

const url = 'https://gazette.example/harbour/ferry';
const extract = (html: string) => extractContent({ html, url });
const page = (body: string, head = '') => `<!doctype html><html><head>${head}</head><body>${body}</body></html>`;
const repeat = (count: number, make: (n: number) => string) =>
  Array.from({ length: count }, (_, n) => make(n)).join('');

const ARTICLE = '<meta property="og:type" content="article">';
const NAV = '<nav><a href="/">Home</a> <a href="/news">News</a></nav>';
const story = [
  'The harbour ferry returned to service on Monday, after a winter in dry dock that cost the town far more than planned.',
  'Engineers replaced both of her propellers and most of the deck, which had been soft with rot for several seasons.',
  'The council says that fares will stay as they are until the autumn, when it will look at the accounts once again.',
];
const paragraphs = story.map((text) => `<p>${text}</p>`).join('');
const article = (extra: string, after = '') =>
  page(`${NAV}<div><h1>Ferry is back</h1><div>${paragraphs}${extra}${paragraphs}</div></div>${after}`, ARTICLE);
const twice = [...story, ...story].join('\n\n');

describe('an article', () => {
  it.each([
    ['a share bar', '<div class="shareButtons">Tell your friends about this</div>'],
    ['an advert label', '<p>Advertisement</p>'],
    ['a pointer to another story', '<p>Read more: the story of <a href="/x">the pier</a> and its many owners</p>'],
    ['a list of links', '<ul><li><a href="/a">Bridge closes</a></li><li><a href="/b">Tide tables</a></li></ul>'],
    ['hidden text', '<p style="display: none">Thanks for subscribing to us</p>'],
    ['a caption', '<figure><img src="/a.jpg"><figcaption>The ferry at dawn</figcaption></figure>'],
    ['scripts and styles', '<script>track("ferry")</script><style>p { color: red }</style>'],
  ])('loses %s', async (_, extra) => {
    expect((await extract(article(extra))).text).toBe(twice);
  });

  it.each([
    ['a date inside a sentence', '<p>She sails on <span class="date">3 May</span> at noon.</p>', 'on 3 May at'],
    ['a cell named like a byline', '<table><tr><td class="author">Melville<td>1851</table>', 'Melville\t1851'],
    ['a note', '<aside class="note"><p>Dogs travel free.</p></aside>', 'Dogs travel free.'],
    ['the source of a quotation', '<blockquote><p>Splendid.</p><footer>The mayor</footer></blockquote>', 'The mayor'],
    ['a heading without its permalink', '<h2>Fares<a href="#fares">¶</a></h2>', 'Fares\n'],
    ['comments in code', '<pre>go()\n  <span class="comment">// now</span></pre>', 'go()\n  // now'],
  ])('keeps %s', async (_, extra, expected) => {
    expect((await extract(article(extra))).text).toContain(expected);
  });

  it('is not outweighed by longer comments or by teasers', async () => {
    const comments = `<div id="comments">${repeat(30, () => `<p>${'I remember the old boat well. '.repeat(9)}</p>`)}</div>`;
    const teasers = repeat(
      9,
      (n) => `<div><h3><a href="/${n}">Another story from the town</a></h3><p>${story[0]}</p></div>`,
    );
    expect((await extract(article('', `${comments}<div>${teasers}</div>`))).text).toBe(twice);
  });

  it('is joined up when adverts split it', async () => {
    const part = (html: string) => `<div class="row"><div class="words">${html}</div></div><div class="ad">Buy</div>`;
    const html = page(`<article>${part(paragraphs + paragraphs)}${part(`<p>${story[0]}</p>`)}</article>`, ARTICLE);
    expect((await extract(html)).text).toBe(`${twice}\n\n${story[0]}`);
  });

  it('starts after its headline and date', async () => {
    const html = page(`<div><p>Harbour</p><h1>Ferry is back</h1><p>Posted 3 May 2024</p>${paragraphs}</div>`, ARTICLE);
    expect((await extract(html)).text).toBe(story.join('\n\n'));
  });

  it('gives safe HTML and Markdown with absolute addresses', async () => {
    const extra = `<p onclick="x()">See the <a href="times">times</a>, and not <a href="javascript:x()">this</a> one.</p>
      <img src="data:," data-src="/boat.jpg" alt="Boat">`;
    const { html, markdown } = await extract(`<base href="/2024/">${article(extra)}`);
    expect(html).toContain('href="https://gazette.example/2024/times"');
    expect(html).not.toMatch(/onclick|javascript/);
    expect(markdown).toContain('See the [times](https://gazette.example/2024/times), and not this one.');
    expect(markdown).toContain('![Boat](https://gazette.example/boat.jpg)');
  });
});

describe('other pages', () => {
  const textOf = async (body: string) => (await extract(page(`${NAV}${body}<footer>Imprint</footer>`))).text;

  it('gives the text of a very short page', async () => {
    expect(await textOf('<h1>Closed</h1><p>Back at two.</p>')).toBe('Closed\n\nBack at two.');
    expect((await extract('just words')).text).toBe('just words');
    expect(await extract('')).toMatchObject({ title: null, text: '', language: null, needsScripts: false });
  });

  it('gives the name, price and details of a product', async () => {
    const text = await textOf(`<main itemtype="https://schema.org/Product"><h1>Brass lamp</h1><span>€49</span>
      <div>${paragraphs}</div><table><tr><th>Height<td>30 cm</table></main>`);
    expect(text).toBe(`Brass lamp\n\n€49\n\n${story.join('\n\n')}\n\nHeight\t30 cm`);
  });

  it('gives every title and summary of a listing', async () => {
    const cards = story.map(
      (text, n) => `<article><h2><a href="/${n}">Harbour story number ${n}</a></h2><p>${text}</p></article>`,
    );
    expect(await textOf(`<div>${cards.join('')}</div>`)).toBe(
      story.map((text, n) => `Harbour story number ${n}\n\n${text}`).join('\n\n'),
    );
  });

  it('reads markup that follows a stray CDATA marker', async () => {
    expect(await textOf('<![CDATA[ <p>Back at two.</p><!-- ]]> -->')).toBe('Back at two.');
  });

  it('gives a page that is nothing but links', async () => {
    expect(await textOf('<ul><li><a href="/a">Tides</a><li><a href="/b">Fares</a></ul>')).toBe('Tides\nFares');
  });

  it.each(['post', 'comment'])('gives every %s of a thread, the short ones too', async (name) => {
    const posts = [paragraphs.repeat(4), '<p>Thanks, that helped.</p>', `<p>${story[1]} Truly.</p>`];
    const text = await textOf(
      `<h1>Ferry?</h1>${posts.map((post) => `<div class="${name}"><b>sam</b><div class="message">${post}</div></div>`).join('')}`,
    );
    for (const expected of [story[2], 'Thanks, that helped.', 'Truly.']) expect(text).toContain(expected);
    expect(text).not.toMatch(/Home|Imprint/);
  });

  it('gives every section of a manual, whatever their titles', async () => {
    const section = (title: string, body: string) =>
      `<section id="${title}"><h2><a href="#${title}">${title}</a></h2>${body}</section>`;
    const text = await textOf(
      `<main>${section('setup', paragraphs.repeat(5))}${section('sharing', '<pre>ferry --share</pre>')}</main>`,
    );
    expect(text).toMatch(/^setup\n\nThe harbour.*sharing\n\nferry --share$/s);
  });
});

describe('needsScripts', () => {
  const bundle = '<script src="/app.js"></script>';

  it.each([
    ['an empty mount point', `${NAV}<div id="root"></div>${bundle}<footer>© Gazette</footer>`],
    ['a placeholder', `<div id="x">Loading…</div>${bundle}`],
    ['a request for scripts', `<p>Please enable JavaScript to continue.</p>${bundle}`],
    [
      'a box that a script fills',
      `<p>Prices</p><div id="out"></div><script>document.getElementById('out').append(1)</script>`,
    ],
    ['a heading over an empty box', `<h1>Shop</h1><div id="items"></div>${bundle}`],
    ['text that a script replaces', `<p id="t">Soon</p><script>document.querySelector('#t').innerHTML = 1</script>`],
    ['only a script', '<script>document.write("Hello")</script>'],
  ])('is true of %s', async (_, body) => {
    expect((await extract(page(body))).needsScripts).toBe(true);
  });

  it.each([
    ['a short page with a counter', `<h1>Closed</h1><p>Back at two.</p>${bundle}`],
    ['a short page with a comment widget', `<p>Back at two.</p><div id="comments-app"></div>${bundle}`],
    ['a short page about loading', `<p>Loading bays are closed.</p>${bundle}`],
    ['a picture', `<img src="/cat.jpg">${bundle}`],
    ['an empty page with only data', '<div id="root"></div><script type="application/ld+json">{}</script>'],
    ['a page rendered on the server', `<div id="root">${paragraphs}</div><div id="modal-root"></div>${bundle}`],
  ])('is false of %s', async (_, body) => {
    expect((await extract(page(body))).needsScripts).toBe(false);
  });
});

describe('limits', () => {
  it('reads a page at the limit of nesting, and refuses one past it', async () => {
    for (const tag of ['div', 'b', 'blockquote']) {
      expect((await extract(`${`<${tag}>`.repeat(MAX_DEPTH)}deep`)).text).toBe('deep');
    }
    await expect(extract('<div>'.repeat(MAX_DEPTH + 1))).rejects.toThrow('nests elements more than 1000 deep');
  });

  it('refuses a long base address under many links', async () => {
    const html = `<base href="/${'a'.repeat(100_000)}/">${'<a href="b">c</a>'.repeat(1000)}`;
    await expect(extract(html)).rejects.toThrow('links and images could take more than');
  });

  it('leaves no half of an emoji where it shortens a title', async () => {
    expect((await extract(`<title>a${'🌱'.repeat(300)}</title><p>Text`)).title).not.toMatch(/\p{Surrogate}/u);
  });

  it('refuses too many elements', async () => {
    await expect(extract('<br>'.repeat(MAX_ELEMENTS + 1))).rejects.toThrow('more than 500000 elements');
  });
});
