import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { escapeText } from '../../../../platform/html/characters.js';
import { rawText } from '../../../../platform/html/tree.js';
import { parsePage } from '../dom/parse-page.js';
import { renderMarkdown } from './render-markdown.js';

const markdownOf = (html: string) => renderMarkdown(parsePage(html).root, 'https://gazette.example/');

it.each([
  ['<h2>Fares</h2><p>One<br>two</p><hr>', '## Fares\n\nOne  \ntwo\n\n---'],
  ['<p>A <b>bold</b><b> </b><strong>mo</strong><b>ve</b>, <i>really</i>.</p>', 'A **bold** **move**, *really*.'],
  ['<ol start="3"><li>Go<ul><li>left</ul><li>Stop</ol>', '3. Go\n   - left\n4. Stop'],
  ['<blockquote><p>One</p><p>Two</p></blockquote>', '> One\n>\n> Two'],
  ['<pre><code class="language-js">a\n  ```</code></pre>', '````js\na\n  ```\n````'],
  ['<table><tr><th>A<th>B</tr><tr><td>1|2<td><code>x</code></table>', '| A | B |\n| - | - |\n| 1\\|2 | `x` |'],
  ['<a href="/a_(b)"><h3>Card</h3><p>text</p></a>', '[Card text](https://gazette.example/a_\\(b\\))'],
  ['<p>1. &lt;script&gt; [a](b)</p>', '1\\. \\<script> \\[a]\\(b)'],
  ['<p>A<b> bold </b>move</p>', 'A **bold** move'],
  ['<table><tr><th colspan="2">A<th>B</tr><tr><td>1<td>2<td>3</table>', '| A | | B |\n| - | - | - |\n| 1 | 2 | 3 |'],
])('writes %s', (html, markdown) => {
  expect(markdownOf(html)).toBe(markdown);
});

it('keeps any text as text, wherever it stands', () => {
  const pieces = [...'\\`*_[]()<>|~&#!+-=:.;" \n', 'a', '1', 'amp;', '<img src=x>', '```', '---', '    ', '](x)'];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 6 }).map((parts) => escapeText(parts.join('')));
  const within = (tags: string[], inner: fc.Arbitrary<string>) =>
    fc.tuple(fc.constantFrom(...tags), inner).map(([tag, html]) => `<${tag}>${html}</${tag.split(' ')[0]}>`);
  const several = (item: fc.Arbitrary<string>) => fc.array(item, { maxLength: 3 }).map((parts) => parts.join(''));
  const inline = (inner: fc.Arbitrary<string>) =>
    several(fc.oneof(text, fc.constant('<br>'), within(['b', 'i', 's', 'code', 'span', 'a href="/x"'], inner)));
  const line = inline(inline(text));
  const block = fc.oneof(
    within(['p', 'h2', 'pre', 'blockquote'], line),
    within(['ul', 'ol'], several(within(['li'], fc.oneof(line, within(['pre'], text))))),
    within(['table'], several(within(['tr'], several(within(['td'], line))))),
  );
  const parser = new MarkdownIt({ html: true });
  const shown = (html: string) => rawText(parsePage(html).root).replace(/\s/g, '');
  fc.assert(
    fc.property(several(block), (html) => {
      const rendered = parser.render(markdownOf(html));
      expect(shown(rendered)).toBe(shown(html));
      expect(rendered).not.toContain('<img');
    }),
    { seed: 6, numRuns: 1000 },
  );
});
