import { extractContent } from '../extract.js';

const extract = (body: string, title = 'Harbour') =>
  extractContent({ html: `<title>${title}</title><body>${body}</body>`, url: 'https://harbour.example/' });

const REQUEST = 'We and our partners use cookies to measure visits and to show you personalised adverts.';
const notices = [
  ['a named notice', `<div id="cookie-bar"><p>${REQUEST}</p></div>`],
  ['a dialog', `<div role="dialog"><h2>Your choices</h2><p>${REQUEST}</p></div>`],
  ['a notice known only by its button', `<div><p>${REQUEST}</p><div><button><b>Accept all</b></button></div></div>`],
  ['a notice longer than the page', `<div class="consent">${`<p>${REQUEST}</p>`.repeat(60)}</div>`],
  [
    'a notice in German',
    `<form><p>Wir verwenden Cookies, um Besuche auf unseren Seiten zu zählen.</p><input type="submit" value="Alle akzeptieren"></form>`,
  ],
];

it.each(notices)('gives the content behind %s', async (_, notice) => {
  const found = await extract(`${notice}<h1>Closed</h1><p>Back at two.</p>`);
  expect(found).toMatchObject({ text: 'Closed\n\nBack at two.', isConsentWall: false });
});

it.each(notices)('reports a page that has only %s', async (_, notice) => {
  expect((await extract(`<h1>Harbour</h1>${notice}<a href="/imprint">Imprint</a>`)).isConsentWall).toBe(true);
});

it.each([
  ['is the whole page', `<main><h1>Welcome</h1><p>${REQUEST}</p><a href="/yes">I agree</a></main>`, 'Harbour'],
  ['has a few more words', `<div class="consent">${REQUEST}</div><p>Choose a language</p>`, 'Before you continue'],
])('reports a notice that %s', async (_, body, title) => {
  expect((await extract(body, title)).isConsentWall).toBe(true);
});

it.each([
  ['a cookie policy', `<div class="cookie-policy"><h1>Cookie policy</h1><p>${REQUEST}</p></div>`, REQUEST],
  ['a recipe', '<div class="cookie-recipe"><p>Bake the cookies for ten minutes, then let them cool.</p></div>', 'Bake'],
  [
    'an article that links to an answer about cookies',
    `<article><h1>Banners</h1><p>${REQUEST}</p><p>So says each one. <a href="/a">Accepted answer</a></p></article>`,
    REQUEST,
  ],
])('keeps %s', async (_, body, text) => {
  expect(await extract(body)).toMatchObject({ text: expect.stringContaining(text), isConsentWall: false });
});

it('does not report a picture behind a notice', async () => {
  expect((await extract(`<div class="consent">${REQUEST}</div><img src="/boat.jpg">`)).isConsentWall).toBe(false);
});
