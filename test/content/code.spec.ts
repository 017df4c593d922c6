import { entry, scraped } from './forms.js';

const LINES = ['for row in rows:', '    check(row)', '', '42'];
const CODE = LINES.join('\n');
const NUMBERS = '1\n2\n3\n4';
const each = (write: (line: string, number: number) => string, between = '') =>
  LINES.map((line, index) => write(line, index + 1)).join(between);
const hard = (line: string) => line.replaceAll('  ', '&nbsp;&nbsp;');

const blocksOf = (html: string) =>
  [...html.matchAll(/<pre>(?:<code[^>]*>)?(.*?)(?:<\/code>)?<\/pre>/gs)].map(([, code]) => code);

describe('code keeps its lines and loses its numbers', () => {
  it.each(
    Object.entries({
      'a Pygments table': `<table class="highlighttable"><tr><td class="linenos"><div class="linenodiv"><pre>${NUMBERS}</pre></div></td><td class="code"><div><pre><span></span>${CODE}\n</pre></div>\n</td></tr></table>`,
      "Pygments' inline numbers": `<pre>${each((line, n) => `<span class="linenos">${n}</span>${line}\n`)}</pre>`,
      'a Rouge table': `<pre class="highlight"><code><table class="rouge-table"><tbody><tr><td class="rouge-gutter gl"><pre class="lineno">${NUMBERS}\n</pre></td><td class="rouge-code"><pre>${CODE}\n</pre></td></tr></tbody></table></code></pre>`,
      'a Chroma table': `<table class="lntable"><tr><td class="lntd">\n<pre class="chroma"><code>${each((_, n) => `<span class="lnt">${n}\n</span>`)}</code></pre></td>\n<td class="lntd">\n<pre class="chroma"><code>${each((line) => `<span class="line"><span class="cl">${line}\n</span></span>`)}</code></pre></td></tr></table>`,
      'Chroma with styles': `<pre><code>${each((line, n) => `<span style="display:flex"><span style="white-space:pre;user-select:none">${n}</span><span>${line}\n</span></span>`)}</code></pre>`,
      Hexo: `<figure class="highlight"><table><tr><td class="gutter"><pre>${each((_, n) => `<span class="line">${n}</span><br>`)}</pre></td><td class="code"><pre>${each((line) => `<span class="line">${line}</span><br>`)}</pre></td></tr></table></figure>`,
      SyntaxHighlighter: `<div class="syntaxhighlighter"><div class="toolbar"><a href="#">?</a></div><table><tr><td class="gutter">${each((_, n) => `<div class="line">${n}</div>`)}</td><td class="code"><div class="container">${each((line) => `<div class="line"><code class="plain">${hard(line)}</code></div>`)}</div></td></tr></table></div>`,
      Crayon: `<div class="crayon-syntax"><div class="crayon-toolbar">Python</div><textarea>${CODE}</textarea><div class="crayon-main"><table><tr><td class="crayon-nums">${each((_, n) => `<div>${n}</div>`)}</td><td class="crayon-code"><div class="crayon-pre">${each((line) => `<div class="crayon-line">${hard(line)}</div>`)}</div></td></tr></table></div></div>`,
      Prism: `<div class="code-toolbar"><pre class="line-numbers"><code>${CODE}<span class="line-numbers-rows">${each(() => '<span></span>')}</span></code></pre><div class="toolbar"><span>Python</span><button>Copy</button></div></div>`,
      'Prism in React': `<pre><code>${each((line) => `<span class="token-line"><span>${line}</span><br></span>`)}</code></pre>`,
      'Prism with a class for each line': `<pre><code>${each((line, n) => `<span class="code-line line-number" line="${n}">${line}\n</span>`)}</code></pre>`,
      'highlight.js': `<pre><code class="hljs"><table class="hljs-ln">${each((line, n) => `<tr><td class="hljs-ln-line hljs-ln-numbers"><div data-line-number="${n}"></div></td><td class="hljs-ln-line hljs-ln-code">${line}</td></tr>`)}</table></code></pre>`,
      Shiki: `<pre class="shiki"><code>${each((line) => `<span class="line">${line}</span>`, '\n')}</code></pre>`,
      'Shiki without newlines': `<pre><code>${each((line) => `<span class="line">${line}</span>`)}</code></pre>`,
      'a gist': `<table class="highlight">${each((line, n) => `\n <tr>\n <td class="blob-num js-line-number" data-line-number="${n}"></td>\n <td class="blob-code">${line || '\n'}</td>\n </tr>`)}</table>`,
      'CodeMirror 5': `<div class="CodeMirror"><div class="CodeMirror-measure"><pre>xxxxxxxxxx</pre></div><div class="CodeMirror-code">${each((line, n) => `<div><div class="CodeMirror-gutter-wrapper">${n}</div><pre class="CodeMirror-line">${line || '&#8203;'}</pre></div>`)}</div></div>`,
      'CodeMirror 6': `<div class="cm-editor"><div class="cm-gutters">${each((_, n) => `<div>${n}</div>`)}</div><div class="cm-content">${each((line) => `<div class="cm-line">${line || '<br>'}</div>`)}</div></div>`,
      'a styled span for each line': `<pre>${each((line) => `<span style="display:block">${line}</span>`)}</pre>`,
      'a styled code element': `<code style="display:block;white-space:pre">${CODE}</code>`,
      GeSHi: `<div class="geshifilter"><div><ol>${each((line) => `<li><div class="de1">${hard(line)}</div></li>`)}</ol></div></div>`,
      'GeSHi with no wrapper': `<div class="python"><ol>${each((line) => `<li class="li1"><div class="de1">${hard(line)}</div></li>`)}</ol></div>`,
      'a div for each line': `<pre>${each((line) => `<div>${line}</div>`, '\n')}</pre>`,
      'an item for each line': `<pre><ol class="linenums">${each((line) => `<li>${line}</li>`)}</ol></pre>`,
      'a code element for each line': `<pre>${each((line) => `<code>${line}</code>`)}</pre>`,
      'breaks and hard spaces': `<p><code>${each(hard, '<br>\n')}</code></p>`,
      'a paste from an editor': `<div style="font-family: Menlo, monospace; white-space: pre;">${each((line) => (line ? `<div>${line}</div>` : '<br>'))}</div>`,
      'numbers beside the block': `<div><pre>${CODE}</pre><div class="line-numbers-wrapper">${each((_, n) => `<span>${n}</span><br>`)}</div></div>`,
      'a block with copy buttons': `<div><span class="copy-btn">Copy code</span><pre><button>Kopieren</button><code>${CODE}</code></pre></div>`,
      'light and dark copies': `<div><pre class="shiki github-dark" style="display:none">${CODE}</pre><pre class="shiki github-light">${CODE}</pre></div>`,
    }),
  )('in %s', async (_, written) => {
    const stored = entry(written);
    expect(blocksOf(stored)).toEqual([CODE]);
    expect(stored.replace(/<[^>]*>/g, '')).toBe(CODE);
    const { html, markdown, text } = await scraped(written);
    expect([blocksOf(html), markdown, text]).toEqual([[CODE], `\`\`\`\n${CODE}\n\`\`\``, CODE]);
  });
});

it.each([
  '<div class="language-python highlighter-rouge"><div class="highlight"><pre>a</pre></div></div>',
  '<div class="highlight-python"><div class="highlight"><pre>a</pre></div></div>',
  '<pre class="brush: python; toolbar: false">a</pre>',
  '<pre data-language="python"><code>a</code></pre>',
])('reads the language of %s', async (written) => {
  expect(entry(written)).toContain('<pre><code class="language-python">a</code></pre>');
  expect((await scraped(written)).markdown).toBe('```python\na\n```');
});

it("keeps the author's links and emphasis in code", () => {
  expect(entry('<pre><span class="k">use</span> <a href="/tide">Tide</a>;\n<b>go</b></pre>')).toBe(
    '<pre>use <a href="https://gazette.example/tide">Tide</a>;\n<b>go</b></pre>',
  );
});

describe('variants of an example stay apart', () => {
  it('in one block', async () => {
    const written =
      '<pre><code class="language-js cjs">require("a")</code><code class="language-js mjs">import "a"</code><button>copy</button></pre>';
    expect(blocksOf(entry(written))).toEqual(['require("a")', 'import "a"']);
    expect((await scraped(written)).markdown).toBe('```js\nrequire("a")\n```\n\n```js\nimport "a"\n```');
  });

  it.each([
    '<div><ul role="tablist"><li role="tab">npm</li><li role="tab">Yarn</li></ul><div><div role="tabpanel"><pre>npm i</pre></div><div role="tabpanel" hidden><pre>yarn</pre></div></div></div>',
    '<div><div class="tabs"><input><label>npm</label><input><label>Yarn</label></div><pre>npm i</pre><pre style="display:none">yarn</pre></div>',
  ])('behind the tabs of %s', async (written) => {
    expect(entry(written).replace(/<\/?(?:div|ul)>/g, '')).toBe('<p>npm</p><pre>npm i</pre><p>Yarn</p><pre>yarn</pre>');
    expect((await scraped(written)).text).toBe('npm\n\nnpm i\n\nYarn\n\nyarn');
  });
});

it.each([
  ['verse', '<div class="poem"><div class="line">Ebb</div><div class="line">Flow</div></div>'],
  ['a table of error codes', '<table><tr><td class="number">1</td><td><code>EPERM</code></td></tr></table>'],
  ["a newsletter's margin", '<table><tr><td class="gutter"></td><td>News</td></tr></table>'],
])('does not take %s for code', (_, written) => {
  expect(entry(written)).toBe(written.replace(/ class="\w+"/g, ''));
});

it('leaves out of a page a block that is only there for a script', async () => {
  expect((await scraped('<pre class="brush: css hidden">p {}</pre>')).text).toBe('');
});
