import { entry, scraped } from './forms.js';

it('gives a quotation its marks in Markdown and text', async () => {
  const { markdown, text } = await scraped('<p>She called it <q>a fine boat</q>.</p>');
  expect([markdown, text]).toEqual(Array(2).fill('She called it “a fine boat”.'));
});

it('marks what is struck out in text too', async () => {
  const { markdown, text } = await scraped('<p>The fare is <del>£20</del> £10.</p>');
  expect([markdown, text]).toEqual(Array(2).fill('The fare is ~~£20~~ £10.'));
});

it('keeps the ticks of a task list', async () => {
  const written =
    '<ul><li><input type="checkbox" disabled checked> Hull</li><li><input type="checkbox" disabled> Mast</li></ul>';
  expect(entry(written)).toBe('<ul><li>☑ Hull</li><li>☐ Mast</li></ul>');
  expect((await scraped(written)).text).toBe('☑ Hull\n☐ Mast');
});
