import { extractContent } from '../extract.js';

const textOf = async (body: string, head = '') => {
  const html = `<html><head>${head}</head><body><nav><a href="/">Home</a></nav>${body}</body></html>`;
  return (await extractContent({ html, url: 'https://harbour.example/page' })).text;
};
const repeat = (count: number, make: (n: number) => string) =>
  Array.from({ length: count }, (_, n) => make(n)).join('');
const sentence = (n: number) =>
  `Crossing number ${n} leaves the north pier when the tide allows, and takes bicycles, dogs and small carts for no extra fare.`;
const paragraphs = (count: number, from = 0) => repeat(count, (n) => `<p>${sentence(from + n)}</p>`);
const sentences = (count: number) => Array.from({ length: count }, (_, n) => sentence(n)).join('\n\n');
const ARTICLE = '<meta property="og:type" content="article">';

describe('a thread', () => {
  const post = (n: number, body: string, name = 'post') => `<div class="${name}">
    <div><a href="/members/${n}"><i>S</i>sailor${n}</a><dl><dt>Joined<dd>May 2019<dt>Messages<dd>412</dl></div>
    <time>3 May 2024</time><div class="words">${body}</div><div><a href="/reply">Reply</a> Report</div></div>`;
  const posts = (name?: string) =>
    post(0, paragraphs(2), name) + post(1, 'Thanks!', name) + post(2, paragraphs(1, 2), name);
  const expected = ['sailor0', sentences(2), 'sailor1', 'Thanks!', 'sailor2', sentence(2)].join('\n\n');

  it.each([
    ['posts', posts(), ''],
    ['posts that are named as comments', posts('comment'), ''],
    ['posts on a page that calls itself an article', posts(), ARTICLE],
  ])('of %s gives each name and text, without profiles and buttons', async (_, body, head) => {
    expect(await textOf(`<h1>Bicycles?</h1>${body}`, head)).toBe(expected);
  });

  it('keeps an opening post that has markup of its own', async () => {
    const text = await textOf(`<h1>Bicycles?</h1><div class="question">${paragraphs(1, 9)}</div>${posts()}`);
    expect(text).toBe(`${sentence(9)}\n\n${expected}`);
  });

  it('keeps quotations and loses signatures', async () => {
    const extras = '<aside class="quote">Dogs too?</aside><div class="signature">Fair winds</div>';
    const text = await textOf(`<h1>Bicycles?</h1>${posts()}${post(3, extras + paragraphs(1, 3))}`);
    expect(text).toBe(`${expected}\n\nsailor3\n\nDogs too?\n\n${sentence(3)}`);
  });

  it.each([
    ['markup of their own', 'story'],
    ['the markup of its body', 'words'],
  ])('is not made of an article and comments that have %s', async (_, name) => {
    const story = `<div><a class="author">Ann</a><time>2 May 2024</time><div class="${name}">${paragraphs(8)}</div></div>`;
    const comments = `<div id="comments">${repeat(12, (n) => post(n, paragraphs(2, 20)))}</div>`;
    expect(await textOf(`<h1>Crossings</h1>${story}${comments}`, ARTICLE)).toBe(sentences(8));
  });

  it('is not made of a listing whose cards have authors and dates', async () => {
    const card = (n: number) => `<div><h2><a href="/${n}">All about the harbour crossing number ${n}</a></h2>
      <a class="author">Ann</a><time>3 May 2024</time><div class="words">${paragraphs(1, n)}</div></div>`;
    expect(await textOf(`<h1>News</h1>${repeat(4, card)}`)).toContain('All about the harbour crossing number 3');
  });
});

describe('a page of sections', () => {
  const section = (n: number, attributes = '') =>
    `<div ${attributes}><div><h2>Route ${n}</h2><div>${paragraphs(n === 0 ? 5 : 2, n * 10)}</div></div></div>`;
  const sections = `<h1>Ferries</h1>${repeat(8, (n) => section(n))}`;

  it('keeps all of them, not only the longest', async () => {
    expect((await textOf(sections)).match(/Route \d/g)).toHaveLength(8);
  });

  it.each([
    ['a banner with text', section(9, 'class="hero-banner"')],
    ['a closed tab', section(9, 'hidden')],
    ['a section whose generated class ends in "ad"', section(9, 'class="jK9ad"')],
    ['a section whose class says what it hides', section(9, 'class="hide-ad"')],
  ])('keeps %s', async (_, extra) => {
    expect(await textOf(sections + extra)).toContain(sentence(91));
  });

  it.each([
    ['a short banner', '<div class="promo-banner">Half price today</div>'],
    ['a hidden menu', '<ul hidden><li><a href="/a">Tides</a></ul>'],
    ['reviews', section(9, 'id="customerReviews"')],
    ['the options of a form', '<form><fieldset><legend>Deck</legend><label>Upper</label></fieldset></form>'],
    ['a button known by its class', '<a class="btn" href="/go">Sail with us</a>'],
    ['a button known by its label', '<div>Add to basket</div>'],
    ['filters', '<div class="facets"><p>Morning (3)</p><p>Evening (2)</p></div>'],
    ['a list of links', '<ul><li><a href="/a">Tides</a><li><a href="/b">Fares</a></ul>'],
    ['a second copy of a text', `<div class="mobile">${paragraphs(2, 10)}</div>`],
  ])('loses %s', async (_, extra) => {
    expect(await textOf(sections + extra)).toBe(await textOf(sections));
  });

  it('is not reduced to its questions and answers', async () => {
    const faq = `<div class="faq">${paragraphs(30, 100)}</div>`;
    expect(await textOf(`<h1>Ferries</h1>${section(1)}${faq}`)).toContain('Route 1');
  });

  it('starts at its headline', async () => {
    expect(await textOf(`<div>Call us on weekdays</div>${sections}`)).toMatch(/^Ferries/);
  });

  it('keeps a line that two lists share', async () => {
    const plan = `<ul><li>${sentence(99)}</li></ul>`;
    expect((await textOf(sections + plan + plan)).split(sentence(99))).toHaveLength(3);
  });

  it('is found outside a <main> that holds little', async () => {
    expect(await textOf(`<main>Welcome aboard</main>${sections}`)).toContain('Route 7');
  });
});

describe('a listing', () => {
  const card = (n: number) =>
    `<div class="related-story"><h2><a href="/${n}">Route ${n}</a></h2>${paragraphs(1, n)}</div>`;

  it('keeps cards that are named like boilerplate, when they are most of the page', async () => {
    const text = await textOf(`<h1>Routes</h1>${repeat(9, card)}<div class="newsletter">Hear from us</div>`);
    expect(text).toBe(`Routes${repeat(9, (n) => `\n\nRoute ${n}\n\n${sentence(n)}`)}`);
  });

  it('is not reduced to the note above a long index', async () => {
    const index = repeat(300, (n) => `<li><a href="/${n}">Crossing ${n}</a></li>`);
    const html = `<article><h1>Routes</h1><div><div>${paragraphs(2)}</div></div><ul>${index}</ul></article>`;
    expect(await textOf(html, ARTICLE)).toContain('Crossing 299');
  });

  it('is not reduced to its introduction when it calls itself an article', async () => {
    const titles = repeat(9, (n) => `<li><h2><a href="/${n}">Route ${n}, across the harbour</a></h2></li>`);
    expect(await textOf(`<h1>Routes</h1><div>${paragraphs(3)}</div><ul>${titles}</ul>`, ARTICLE)).toContain('Route 8');
  });
});

it('keeps the parts of an article that React streams', async () => {
  const html = `<article><h1>Crossings</h1>${paragraphs(5)}<div hidden id="S:1">${paragraphs(2, 5)}</div></article>`;
  expect(await textOf(html, ARTICLE)).toBe(sentences(7));
});
