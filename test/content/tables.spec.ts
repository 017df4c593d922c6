import { entry, scraped } from './forms.js';

const row = (cells: string[]) => `|${cells.map((cell) => (cell ? ` ${cell} |` : ' |')).join('')}`;

it.each([
  [
    'spans and blocks',
    '<tr><th colspan="2">Berth<br>details<th>Fee</tr><tr><td>North<td><ul><li>water<li>power</ul><td>12</tr><tr><td colspan="2"><p>Visitors</p><p>overnight</p><td>30</tr>',
    [
      ['Berth details', '', 'Fee'],
      ['North', 'water; power', '12'],
      ['Visitors overnight', '', '30'],
    ],
  ],
  [
    'cells that span rows',
    '<tr><th>Quay<th>Day<th>Fee</tr><tr><td rowspan="2">North<td>Mon<td>12</tr><tr><td>Tue<td>14</tr>',
    [
      ['Quay', 'Day', 'Fee'],
      ['North', 'Mon', '12'],
      ['', 'Tue', '14'],
    ],
  ],
  [
    'empty cells',
    '<tr><th></th><th>Day<th>Night</tr><tr><td>North<td>&nbsp;<td>12</tr>',
    [
      ['', 'Day', 'Night'],
      ['North', '', '12'],
    ],
  ],
  ['one row', '<tr><td>North<td><td>12</tr>', [['North', '', '12']]],
  [
    'a heading and a table in cells',
    '<tr><th>Quay<th>Fee</tr><tr><td><h4>North</h4><td><table><tr><td>12<td>14</table></tr>',
    [
      ['Quay', 'Fee'],
      ['North', '12 14'],
    ],
  ],
  [
    'a foot before its body, and a span past the end',
    '<thead><tr><th rowspan="9">Quay<th>Fee</tr></thead><tfoot><tr><td colspan="9999">In euros</tr></tfoot><tbody><tr><td>North<td>12</tr></tbody>',
    [
      ['Quay', 'Fee'],
      ['North', '12'],
      ['In euros', ''],
    ],
  ],
  [
    'cells that are named like a byline, or hidden',
    '<tr><th class="sr-only">Day<th>Quay<th>Fee</tr><tr><td class="date"><p>Mon</p><td style="visibility:hidden">North<td>12</tr>',
    [
      ['Day', 'Quay', 'Fee'],
      ['Mon', '', '12'],
    ],
  ],
])('keeps the columns of a table with %s', async (_, rows, grid) => {
  const { markdown, text } = await scraped(`<table>${rows}</table>`);
  const [head = [], ...body] = grid;
  expect(markdown.split('\n')).toEqual([head, head.map(() => '-'), ...body].map(row));
  expect(text.split('\n')).toEqual(grid.map((cells) => cells.join('\t').trimEnd()));
});

it("keeps a formula's bars from ending its cell", async () => {
  const { markdown } = await scraped('<table><tr><th>\\(|x|\\)<th>Size</table>');
  expect(markdown).toBe('| $\\vert x\\vert$ | Size |\n| - | - |');
});

it('writes a table that lays out a page as paragraphs', async () => {
  const { markdown } = await scraped('<table><tr><td><h2>Fees</h2><p>They rose.</p><td><p>Not by much.</p></table>');
  expect(markdown).toBe('## Fees\n\nThey rose.\n\nNot by much.');
});

it('does not pad a small table to a huge grid', async () => {
  const { markdown } = await scraped(`<table>${'<tr><td colspan="1000">a<td>b</tr>'.repeat(100)}</table>`);
  expect(markdown.length).toBeLessThan(1000);
});

it('keeps the columns of a table that only ARIA roles declare', async () => {
  const cells = (role, texts) =>
    `<div role="row">${texts.map((text) => `<span role="${role}">${text}</span>`).join('')}</div>`;
  const written = `<div role="table">${cells('columnheader', ['Berth', 'Fee'])}<div role="rowgroup">${cells('cell', ['1', '12'])}</div></div>`;
  expect(entry(written)).toBe(
    '<table><tr><th>Berth</th><th>Fee</th></tr><tbody><tr><td>1</td><td>12</td></tr></tbody></table>',
  );
  expect((await scraped(written)).text).toBe('Berth\tFee\n1\t12');
});
