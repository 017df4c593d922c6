import { spawnSync } from 'node:child_process';
import { extractContent } from '../../extraction/extract.js';
import { plainTextAsHtml } from '../../extraction/plain-text.js';
import { withScript } from './languages.js';
import { renderTranslated, textToTranslate } from './page-text.js';
import { Apertium } from './providers/apertium.js';
import { Translator } from './translator.js';

const url = 'https://example.com/guide';
const PAGE = `<main><h2>The black dog</h2>
  <p>The cat eats <code>npm install widget</code> in <a href="/house">the <b>big</b> house</a>.</p>
  <ul><li><a href="/table">The table</a></li><li>The door<ol><li>The window</li></ol></li></ul>
  <pre><code class="language-sh">npm install widget # the dog</code></pre>
  <blockquote><p>The water is at https://example.com/the/water and in the_house.</p></blockquote>
  <table><tr><th>The city</th><th>The book</th></tr><tr><td>The night</td><td>42</td></tr></table>
  <p><img src="/dog.png" alt="The dog" width="600" height="400"></p></main>`;

async function translated(provider, html = PAGE, chunkCharacters?: number) {
  const content = await extractContent({ html, url });
  const page = { ...content, url };
  const translator = new Translator({ provider, targetLanguage: 'es', chunkCharacters });
  const result = await translator.translate({ title: null, text: textToTranslate(page), sourceLanguage: 'en' });
  if ('skipped' in result) throw new Error(result.skipped);
  return { original: content, ...renderTranslated({ ...page, translation: result.text }) };
}

const providerThat = (translate: (text: string) => string) => ({
  name: 'test',
  limits: { characters: 2000, texts: 50 },
  translate: async (texts: string[]) => texts.map(translate),
  close() {},
});
const shout = (text: string) => text.toUpperCase();

const SHOUTED = `## THE BLACK DOG

THE CAT EATS \`npm install widget\` IN [THE **BIG** HOUSE](https://example.com/house).

- [THE TABLE](https://example.com/table)
- THE DOOR
  1. THE WINDOW

\`\`\`sh
npm install widget # the dog
\`\`\`

> THE WATER IS AT https\\://example.com/the/water AND IN the_house.

| THE CITY | THE BOOK |
| - | - |
| THE NIGHT | 42 |

![THE DOG](https://example.com/dog.png)`;

it.each([
  ['keeps markers', shout],
  ['puts spaces into markers', (text) => shout(text).replace(/<(\/?\d+\/?)>/g, '< $1 >')],
  ['drops markers', (text) => shout(text).replace(/<.*?>/g, '')],
  ['repeats a marker', (text) => shout(text).replace(/<\d+\/>/, '$&$&')],
  ['crosses two pairs', (text) => shout(text).replace(/<\/3>(.*)<\/2>/, '</2>$1</3>')],
  ['empties a link', (text) => shout(text).replace(/<2>(.*)<\/2>/, '<2></2>$1')],
])('keeps structure, links and code with a provider that %s', async (_, translate) => {
  const { markdown, text } = await translated(providerThat(translate));
  expect(markdown).toBe(SHOUTED);
  expect(text).toContain('THE CAT EATS npm install widget IN THE BIG HOUSE.');
});

it('leaves alone the code of Markdown that was read as plain text', async () => {
  const code = '````yaml title="ci"\nsteps:\n  - npm install widget\n\n  - echo <b>\n```\n````';
  const html = plainTextAsHtml(`Run \`npm test\` or\n${code}\nnow\n\n\`\`\`\nunclosed`);
  const { text } = await translated(providerThat(shout), html);
  expect(text).toBe(`RUN \`npm test\` OR\n\n${code}\n\nNOW\n\n\`\`\`\nUNCLOSED`);
});

it('keeps the identifiers and the link targets of plain text', async () => {
  const { text } = await translated(providerThat(shout), '<p>See node:path and [the house](/the/house.html).</p>');
  expect(text).toBe('SEE node:path AND [THE HOUSE](/the/house.html).');
});

it('follows a provider that changes the order of words', async () => {
  const html = '<p>See <a href="/a">this</a> and <code>that</code></p>';
  const { markdown } = await translated(
    providerThat(() => '<2/> y <1>esto</1>'),
    html,
  );
  expect(markdown).toBe('`that` y [esto](https://example.com/a)');
});

it("never lets a provider's answer act as markup, or add a line", async () => {
  const answer = '# [a](https://example.com/b)\n<script>';
  const { markdown } = await translated(
    providerThat((text) => (text === 'One' ? answer : shout(text))),
    '<p>One</p><p>Two</p>',
  );
  expect(markdown).toBe('\\# \\[a]\\(https\\://example.com/b) \\<script>\n\nTWO');
});

it.each([
  [
    'footnotes',
    '<p>A claim<sup><a href="#n1" id="r1">1</a></sup> here.</p><ol><li id="n1">A <i>source</i>. <a href="#r1">↩</a></li></ol>',
  ],
  ['formulas', '<p>So \\(x + y\\) and <math><mi>z</mi></math> hold, as does H<sub>2</sub>O.</p>'],
  [
    'links within it',
    '<p>See <a href="#end">the end</a> or <a href="/b#c">this</a>.</p><h2 id="end">The end</h2><p>Fin.</p>',
  ],
  ['line breaks', '<p>One<br>two <em>three<br>four</em></p>'],
  ['text that looks like markers', '<p>Use &lt;1&gt; and <a href="/a">&lt;/1&gt; too</a>.</p>'],
  ['a sentence longer than a request', `<p>${'word <a href="/a">link</a>, <code>x</code> '.repeat(60)}</p>`],
])('gives back a page with %s as it was when the provider changes nothing', async (_, html) => {
  const { original, markdown, text } = await translated(
    providerThat((same) => same),
    html,
    100,
  );
  expect({ markdown, text }).toEqual({ markdown: original.markdown, text: original.text });
});

const installed = String(spawnSync('apertium', ['-l']).stdout).includes('eng-spa');
(installed ? it : it.skip)('keeps structure, links and code with Apertium (needs apertium-eng-spa)', async () => {
  const { markdown } = await translated(new Apertium({ timeoutMs: 50_000 }));
  expect(markdown).toMatch(
    /^## El perro negro\n\nEl gato come `npm install widget` en \[.*grande.*\]\(https:\/\/example.com\/house\)/,
  );
  expect(markdown).toContain('```sh\nnpm install widget # the dog\n```');
  expect(markdown).toContain('| La ciudad | El libro |');
});

it.each([
  ['详情请见https://example.com/a。我们明天发布。', '详情请见<1/>。我们明天发布。'],
  ['请到https://example.com/a下载', '请到<1/>下载'],
  ['See https://example.com/wiki/北京, then.', 'See <1/>, then.'],
  ['Die Bürger:innen und node:path', 'Die Bürger:innen und <1/>'],
])('sends the prose around addresses and identifiers in %s', (text, sent) => {
  expect(textToTranslate({ html: `<p>${text}</p>`, url })).toBe(sent);
});

it('tells the two scripts of Chinese apart', () => {
  expect(['這是我們的學校', '这是我们的学校'].map((text) => withScript('zh', text))).toEqual(['zh-Hant', 'zh']);
});
