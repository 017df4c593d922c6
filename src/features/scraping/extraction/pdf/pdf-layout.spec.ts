import { blocksOf } from './pdf-layout.js';

const line = (text: string, baseline = 700, left = 50) => ({ text, baseline, left, right: left + 250, size: 10 });

it.each([
  ['a page', [[line('It goes to an inter-')], [line('national panel.')]], ['It goes to an international panel.']],
  ['a column', [[line('It goes to', 100), line('a panel.', 700, 320)]], ['It goes to a panel.']],
  ['a page and a sentence', [[line('It goes.')], [line('iPhones stay.')]], ['It goes.', 'iPhones stay.']],
])('reads on past the end of %s', (_, pages, texts) => {
  expect(blocksOf(pages).map(({ text }) => text)).toEqual(texts);
});
