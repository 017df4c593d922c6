import { extractContent } from '../extract.js';

const textOf = async (html: string) => (await extractContent({ html, url: 'https://harbour.example/' })).text;
const STORY = 'The ferry leaves the north pier when the tide allows. '.repeat(15).trim();

it('reads the <noscript> of a page that is otherwise empty', async () => {
  expect(await textOf(`<div id="app"></div><noscript><p>${STORY}</p></noscript>`)).toBe(STORY);
});

it('ignores a <noscript> beside content of its own', async () => {
  expect(await textOf(`<p>${STORY}</p><noscript><p>${STORY.toUpperCase()}</p></noscript>`)).toBe(STORY);
});

it('ignores a request to turn JavaScript on', async () => {
  expect(await textOf('<noscript><p>Please turn JavaScript on.</p></noscript>')).toBe('');
});
