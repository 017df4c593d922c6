import MarkdownIt from 'markdown-it';
import { extractContent } from '../../src/features/scraping/extraction/extract.js';
import { textOfSanitised } from '../../src/platform/html/text/without-tags.js';
import { entry, PAGE, scraped } from './forms.js';

const HALF = '<mfrac><mn>1</mn><mn>2</mn></mfrac>';
const annotated = (attributes = '') =>
  `<math${attributes}><semantics>${HALF}<annotation encoding="application/x-tex">\\tfrac12</annotation></semantics></math>`;
const WITH_TEX = `<math alttext="\\tfrac12">${HALF}</math>`;
const WITHOUT_TEX = `<math>${HALF}</math>`;
const glyph = (code: string) => `<g data-mml-node="mn"><use data-c="${code}"></use></g>`;
const layer = (text: string) => `<span><span class="pstrut"></span><span class="mord">${text}</span></span>`;
const stack = (layers: string) =>
  `<span class="vlist-t"><span class="vlist-r"><span class="vlist">${layers}</span></span></span>`;

describe('a formula stands once', () => {
  it.each(
    [
      ['MathML', `<math xmlns="http://www.w3.org/1998/Math/MathML">\n ${HALF}\n</math>`, WITHOUT_TEX, '\\frac{1}{2}'],
      ['prefixed MathML', WITHOUT_TEX.replace(/<(\/?)/g, '<$1m:'), WITHOUT_TEX, '\\frac{1}{2}'],
      ['annotated MathML', annotated(), WITH_TEX, '\\tfrac12'],
      [
        'KaTeX',
        `<span class="katex"><span class="katex-mathml">${annotated()}</span><span class="katex-html" aria-hidden="true">21</span></span>`,
        WITH_TEX,
        '\\tfrac12',
      ],
      [
        'KaTeX without MathML',
        `<span class="katex"><span class="katex-html"><span class="mfrac">${stack(layer('2') + layer('') + layer('1'))}</span></span></span>`,
        '<math><mfrac><mrow><mn>1</mn></mrow><mrow><mn>2</mn></mrow></mfrac></math>',
        '\\frac{1}{2}',
      ],
      [
        'the source of MathJax 2',
        '<span class="MathJax_Preview">1/2</span><script type="math/tex">% <![CDATA[\n\\tfrac12 %]]></script>',
        '\\(\\tfrac12\\)',
        '\\tfrac12',
        '\\(\\tfrac12\\)',
      ],
      [
        'the rendering of MathJax 2',
        `<span class="MathJax_Preview"></span><span class="MathJax"><nobr aria-hidden="true"><span class="math">12</span></nobr><span class="MJX_Assistive_MathML">${WITHOUT_TEX}</span></span><script type="math/tex">\\tfrac12</script>`,
        WITH_TEX,
        '\\tfrac12',
      ],
      [
        'MathJax 3',
        `<mjx-container class="MathJax"><mjx-math aria-hidden="true">12</mjx-math><mjx-assistive-mml>${WITHOUT_TEX}</mjx-assistive-mml></mjx-container>`,
        WITHOUT_TEX,
        '\\frac{1}{2}',
      ],
      [
        'MathJax 3 without MathML',
        `<mjx-container><svg><g><g data-mml-node="math"><g data-mml-node="mfrac">${glyph('31')}${glyph('32')}<rect></rect></g></g></g></svg></mjx-container>`,
        WITHOUT_TEX,
        '\\frac{1}{2}',
      ],
      [
        'MediaWiki',
        `<span class="mwe-math-element"><span style="display: none;"><math alttext="{\\displaystyle \\tfrac12}">${HALF}</math></span><img src="/half.svg" class="mwe-math-fallback-image-inline" alt="{\\displaystyle \\tfrac12}"></span>`,
        WITH_TEX,
        '\\tfrac12',
      ],
      [
        'an image of TeX',
        '<img class="latex" src="/latex.php?latex=x" alt="\\tfrac12">',
        '<img src="https://gazette.example/latex.php?latex=x" alt="\\tfrac12">',
        '\\tfrac12',
      ],
      ['an attribute', '<span data-formula="a_1"><svg></svg></span>', '\\(a_1\\)', 'a_1', '\\(a_1\\)'],
      ['bare TeX for a script', '<span class="math">a_1</span>', '<span>\\(a_1\\)</span>', 'a_1', '\\(a_1\\)'],
      [
        'brackets that Chromium would not draw',
        '<math><mfenced><mi>a</mi><mi>b</mi></mfenced></math>',
        '<math><mrow><mo>(</mo><mi>a</mi><mo>,</mo><mi>b</mi><mo>)</mo></mrow></math>',
        '\\left(a , b\\right)',
      ],
    ].map(([name, written, html, tex, text]) => ({ name, written, html, tex, text: text ?? tex })),
  )('in $name', async ({ written, html, tex, text }) => {
    const sentence = (formula) => `It is ${formula} deep.`;
    expect(entry(sentence(written))).toBe(sentence(html));
    expect(await scraped(`<p>${sentence(written)}</p>`)).toEqual({
      html: `<p>${sentence(html)}</p>`,
      markdown: sentence(`$${tex}$`),
      text: sentence(text),
    });
  });

  it('and on a line of its own if it is displayed', async () => {
    const { markdown, text } = await scraped(`<p>So ${annotated(' display="block"')} holds.</p>`);
    expect([markdown, text]).toEqual(['So\n\n$$\\tfrac12$$\n\nholds.', 'So\n\n\\tfrac12\n\nholds.']);
  });

  it('as its tokens if its MathML is invalid', async () => {
    expect((await scraped('<p><math><mfrac><mn>1</mn><mn>2</mn><mn>3</mn></mfrac></math></p>')).text).toBe('1 2 3');
  });
});

describe('TeX in the text', () => {
  it.each([
    ['Let \\( a_1 * b_1 \\) be.', 'Let $a_1 * b_1$ be.'],
    ['\\[ x[0] \\\\[2pt] \\{y\\} \\]', '$$x[0] \\\\[2pt] \\{y\\}$$'],
    ['$$<br>\na_1 &amp; b_1<br>\n$$', '$$a_1 & b_1$$'],
    ['$$a % the first\n+ b$$', '$$a + b$$'],
    ['Both $x_i$ and $y_i$.', 'Both $x_i$ and $y_i$.'],
    ['\\begin{align}a_1\\end{align}', '$$\\begin{align}a_1\\end{align}$$'],
    ['From $5 *each* to $10.', 'From $5 \\*each\\* to $10.'],
    ['<code>\\(a\\)</code>', '`\\(a\\)`'],
  ])('%j is %j in Markdown', async (written, markdown) => {
    expect((await scraped(`<p>${written}</p>`)).markdown).toBe(markdown);
  });

  it.each(['&lt;img src=x onerror=y&gt;', '[a](https://x.test)', '\\\\&lt;b&gt;_', '`a_1`'])(
    'cannot make markup of %s for a reader that does not know formulas',
    async (tex) => {
      const { markdown } = await scraped(`<p>\\(${tex}\\)</p>`);
      expect(new MarkdownIt({ html: true }).renderInline(markdown)).not.toContain('<');
    },
  );
});

describe('superscripts, subscripts and fractions', () => {
  it.each(
    [
      ['10<sup>6</sup> and 10<sup>&minus;3</sup>', '10⁶ and 10⁻³'],
      ['H<sub>2</sub>O and SO<sub>4</sub><sup>2-</sup> and <sup>14</sup>C', 'H₂O and SO₄²⁻ and ¹⁴C'],
      ['2<sup><i>k</i>+1</sup> and 10<sup>0.5</sup> and e<sup>x<sup>2</sup></sup>', '2^(k+1) and 10^(0.5) and e^(x²)'],
      ['V<sub>max</sub>', 'V_max'],
      ['<sup>€</sup>18<sup>.50</sup> on the n<sup>th</sup> day', '€18.50 on the nth day'],
      ['the 1<sup>st</sup>, le 1<sup>er</sup>, Tidal<sup>TM</sup>', 'the 1st, le 1er, Tidal™'],
      ['2<sup>1</sup>&frasl;<sub>2</sub> cups', '2 1/2 cups'],
      [
        '<span class="sfrac"><span class="tion"><span class="num">1</span><span class="sr-only">/</span><span class="den">2</span></span></span> mile',
        '1/2 mile',
      ],
      ['10<span style="font-size:0.6em;vertical-align:super">6</span>', '10⁶'],
      ['<sub>Drawn by the office</sub>', 'Drawn by the office'],
      ['<code>x<sup>2</sup></code>', 'x²', '`x²`'],
    ].map(([written, text, markdown]) => [written, text, markdown ?? text]),
  )('%s reads %s', async (written, text, markdown) => {
    expect(await scraped(`<p>${written}</p>`)).toMatchObject({ text, markdown });
  });

  it('stay so in an entry when only a style made them', () => {
    expect(entry('10<span style="vertical-align: super">6</span>')).toBe('10<sup>6</sup>');
    expect(
      entry(
        '<span class="frac">2<span class="sr-only">+</span><span class="num">1</span>/<span class="den">4</span></span>',
      ),
    ).toBe('2<sup>1</sup>⁄<sub>4</sub>');
  });
});

it('gives search the tokens of a formula and the word before a footnote as words', () => {
  const html = entry(`${annotated()} H<sub>2</sub>O bar<sup><a href="#n">1</a></sup><p id="n">Sand</p>`);
  expect(textOfSanitised(html).trim().split(/\s+/)).toEqual(['1', '2', 'H2O', 'bar', '1', 'Sand']);
});

it("keeps a superscript's meaning in a page's title", async () => {
  const html = '<title>106 tides</title><h1>10<sup>6</sup> tides</h1><p>That is a lot.</p>';
  expect((await extractContent({ html, url: PAGE })).title).toBe('10⁶ tides');
});

it('keeps a number struck out when only a style strikes it', async () => {
  const written = '<p>The fee is <span style="text-decoration: line-through">40</span> 10.</p>';
  expect(entry(written)).toBe('<p>The fee is <s>40</s> 10.</p>');
  expect((await scraped(written)).markdown).toBe('The fee is ~~40~~ 10.');
});
