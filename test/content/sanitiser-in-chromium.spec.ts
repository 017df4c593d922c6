import fc from 'fast-check';
import { type Browser, chromium, type Page } from 'playwright-core';
import which from 'which';
import { MATHML_ELEMENTS } from '../../src/platform/html/elements.js';
import { ALLOWED } from '../../src/platform/html/sanitising/allowed.js';
import { sanitiseHtml } from '../../src/platform/html/sanitising/sanitise.js';
import { PAGE } from './forms.js';

const TAGS =
  `a a b br button caption code dd details div div dl dt embed font form h1 h2 iframe img li math math m:math mi mtext
  mglyph malignmark mfrac mtable mtd annotation annotation-xml semantics noscript object ol p picture plaintext pre rt ruby script
  section select source span style sup svg foreignObject table tbody td td tr template textarea title unwrapped video xmp`.split(
    /\s+/,
  );
const PAYLOAD = '<img src=x onerror=ran()>';
const ATTRIBUTES = [
  ...['id="a"', 'id="host"', 'name="a"', 'name="cookie"', 'href="#a"', 'href="#a"', 'href="javascript:ran()"'],
  ...[
    'onclick="ran()"',
    'onerror="ran()" src="x"',
    'open ontoggle="ran()"',
    'style="position:fixed"',
    'xlink:href="javascript:ran()"',
  ],
  ...['data-src="javascript:ran()"', 'srcset="javascript:ran() 2x"', 'src="https://www.youtube.com/embed/a"'],
  ...['src="https://cdn.embedly.com/widgets/media.html?url=javascript:ran()&image=javascript:ran()"'],
  ...[
    'encoding="text/html"',
    'encoding="application/x-tex"',
    'type="math/tex"',
    'type="math/mml"',
    'class="katex"',
    'class="line"',
  ],
  ...[
    `alttext="</math>${PAYLOAD}"`,
    `title="</style></noscript>-->${PAYLOAD}"`,
    `class="MathJax" data-mathml="<math><mi>${PAYLOAD}"`,
  ],
];
const TEXTS = [
  'x',
  '\n',
  '<!--',
  '-->',
  '<![CDATA[',
  ']]>',
  '<',
  '"',
  '&lt;img src=x onerror=ran()&gt;',
  PAYLOAD,
  '<script>ran()</script>',
];

/** Tags at which a browser ends others, so that a later end tag may close an element of the host page. */
const NESTING_TAGS =
  `a b caption col colgroup dd details div div div dl dt figure font h1 h2 li math mi mtable ol p pre rt ruby
  section span summary table table tbody td th tr ul`.split(/\s+/);

function markupOf(tags: string[]) {
  const tag = fc.constantFrom(...tags);
  const startTag = fc
    .tuple(tag, fc.array(fc.constantFrom(...ATTRIBUTES), { maxLength: 2 }), fc.constantFrom('>', '>', '>', '/>'))
    .map(([name, attributes, end]) => `<${[name, ...attributes].join(' ')}${end}`);
  const piece = fc.oneof(
    { arbitrary: startTag, weight: 4 },
    tag.map((name) => `</${name}>`),
    fc.constantFrom(...TEXTS),
  );
  return fc.array(piece, { maxLength: 25, size: 'max' }).map((pieces) => pieces.join(''));
}

const sanitised = (tags: string[]) =>
  fc.sample(markupOf(tags), { seed: 17, numRuns: 2000 }).map((html) => sanitiseHtml(html, PAGE));

const RULES = {
  attributes: Object.fromEntries([...ALLOWED].map(([name, filters]) => [name, [...filters.keys(), 'id', 'controls']])),
  mathml: [...MATHML_ELEMENTS],
};

let browser: Browser, page: Page;

beforeAll(async () => {
  browser = await chromium.launch({ executablePath: await which(process.env.CHROMIUM_BIN ?? 'chromium') });
  page = await (await browser.newContext({ offline: true })).newPage();
  await page.route('**', (route) => route.abort());
});
afterAll(() => browser?.close());

/** Shows each piece of HTML in a host page, and gives what is wrong with it there. It runs in the browser. */
const INSPECT = `async ({ pieces, attributes, mathml }) => {
  const faults = [];
  window.ran = () => faults.push({ fault: 'a script ran' });
  document.body.replaceChildren();
  // Laying out thousands of pieces would take most of the time.
  document.body.hidden = true;
  for (const html of pieces) {
    const report = (fault) => faults.push({ fault, html });
    for (const [before, after] of [['<div>', '</div>'], ['<table><tbody><tr><td>', '</td></tr></tbody></table>']]) {
      const frame = document.body.appendChild(document.createElement('main'));
      const around = (content) => before + '<div id="host">' + content + '</div><q>after</q>' + after;
      frame.append(document.createRange().createContextualFragment(around(html)));
      const host = frame.querySelector('#host');
      const outside = frame.cloneNode(true);
      outside.querySelector('#host').replaceChildren();
      if (outside.innerHTML !== around('')) report('it escaped its container');

      // An app may serialise what it parsed and parse that again, which is when markup mutates.
      const again = frame.appendChild(document.createElement('div'));
      again.innerHTML = host.innerHTML;
      for (const element of [...host.querySelectorAll('*'), ...again.querySelectorAll('*')]) {
        const name = element.localName;
        if (!attributes[name]) report('the element ' + name);
        if (mathml.includes(name) !== element instanceof MathMLElement) report(name + ' in the wrong namespace');
        for (const { name: attribute, value } of element.attributes) {
          if (!attributes[name]?.includes(attribute)) report('the attribute ' + attribute);
          if (attribute === 'id' && !/^feedlog-[0-9a-f]{10}-[0-9]+$/.test(value)) report('the id ' + value);
          if (/^(href|src|srcset|poster)$/.test(attribute) && !/^(https:|#feedlog-)/.test(value)) report('the address ' + value);
        }
      }
    }
  }
  await Promise.all([...document.images].map((image) => image.decode().catch(() => {})));
  await new Promise((resolve) => setTimeout(resolve));
  return faults;
}`;

const faultsOf = (pieces: string[]) =>
  page.evaluate<{ fault: string; html?: string }[]>(`(${INSPECT})(${JSON.stringify({ pieces, ...RULES })})`);

it.each([
  [PAYLOAD, 'a script ran'],
  ['<script>ran()</script>', 'a script ran'],
  ['</div>x', 'it escaped its container'],
  ['<math><mtext><table><mglyph><style><img src=x>', 'the element mglyph'],
  ['<math><p><mi>x</mi>', 'mi in the wrong namespace'],
  ['<p id="cookie">', 'the id cookie'],
])('sees the fault in %s when it is not sanitised', async (html, fault) => {
  expect((await faultsOf([html])).map((each) => each.fault)).toContain(fault);
});

it('finds no fault in any sanitised markup', async () => {
  const pieces = sanitised(TAGS);
  for (const kept of ['<math', '<mfrac', ' id="', 'href="#', '<pre', '<video']) {
    expect(pieces.some((html) => html.includes(kept))).toBe(true);
  }
  expect(await faultsOf(pieces)).toEqual([]);
});

it('finds no fault however the tags were nested', async () => {
  const known = ['<h1><div><h2><font><h2>', '<table><caption><li><colgroup><table><div>', '<dt><div><ul><dt><b><dt>'];
  expect(await faultsOf([...known.map((html) => sanitiseHtml(html, PAGE)), ...sanitised(NESTING_TAGS)])).toEqual([]);
});
