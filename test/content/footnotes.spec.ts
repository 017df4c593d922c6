import { sanitiseHtml } from '../../src/platform/html/sanitising/sanitise.js';
import { entry, PAGE, scraped } from './forms.js';

const NOTES = Object.entries({
  kramdown: [
    '<sup id="fnref:1"><a href="#fn:1" role="doc-noteref">1</a></sup>',
    '<div class="footnotes" role="doc-endnotes"><ol><li id="fn:1"><p>It rusted. <a href="#fnref:1">↩</a></p></li></ol></div>',
  ],
  'Pandoc, in a footer': [
    '<a href="#fn1" class="footnote-ref" id="fnref1"><sup>1</sup></a>',
    '<footer><ol><li id="fn1">It rusted.<a href="#fnref1" class="footnote-back">↩︎</a></li></ol></footer>',
  ],
  'links to the full address': [
    `<sup><a id="r1" href="${PAGE.replace('https', 'http')}/?utm_source=rss#n%C3%A9">1</a></sup>`,
    `<aside><p id="né">1. It rusted. <a href="/harbour/tides#r1">back</a></p></aside>`,
  ],
  Word: [
    '<a href="#_ftn1" name="_ftnref1">[1]</a>',
    '<div><p><a href="#_ftnref1" name="_ftn1">[1]</a> It rusted.</p></div>',
  ],
  Substack: [
    '<a class="footnote-anchor" id="footnote-anchor-1" href="#footnote-1">1</a>',
    '<div class="footnote"><a id="footnote-1" href="#footnote-anchor-1">1</a><div><p>It rusted.</p></div></div>',
  ],
  MediaWiki: [
    '<sup id="cite_ref-1"><a href="#cite_note-1"><span>[</span>1<span>]</span></a></sup>',
    '<ol class="references"><li id="cite_note-1"><span><b><a href="#cite_ref-1">^</a></b></span> <span>It rusted.</span></li></ol>',
  ],
  Docutils: [
    '<a class="footnote-reference" href="#f1" id="id1">1</a>',
    '<dl class="footnote"><dt id="f1"><a href="#id1">1</a></dt><dd><p>It rusted.</p></dd></dl>',
  ],
}).map(([name, [mark, notes]]) => ({ name, sentence: `<p>The gauge was replaced.${mark}</p>`, notes }));

function expectLinksToLeadWithin(html: string) {
  const targets = [...html.matchAll(/href="([^"]*)"/g)].map(([, href]) => href);
  const ids = [...html.matchAll(/ id="([^"]*)"/g)].map(([, id]) => `#${id}`);
  expect(targets).toEqual(['#n1', '#n2']);
  expect(ids.sort()).toEqual(targets);
}

describe.each(NOTES)('a footnote as in $name', ({ sentence, notes }) => {
  it('links within an entry', () => expectLinksToLeadWithin(entry(sentence + notes)));

  it.each(['in', 'after'])("stays when it is %s an article's body", async (place) => {
    const { html, markdown, text } = await (place === 'in' ? scraped(sentence + notes) : scraped(sentence, notes));
    expect(html).toMatch(/href="#n1".*id="n1".*It rusted/s);
    expect(markdown).toBe('The gauge was replaced.[^1]\n\n[^1]: It rusted.');
    expect(text).toBe('The gauge was replaced.[1]\n\n[1] It rusted.');
  });
});

it('keeps a note that is only a link', async () => {
  const { markdown } = await scraped(
    '<p>It rose.<sup><a href="#a">1</a></sup></p><ol><li id="a"><a href="/report">The annual report</a></li></ol>',
  );
  expect(markdown).toBe('It rose.[^1]\n\n[^1]: [The annual report](https://gazette.example/report)');
});

it('does not take a count of comments for a footnote', async () => {
  const { text } = await scraped(
    '<p>Replies so far: <a href="#comments">1</a></p>',
    '<div id="comments"><p>First!</p></div>',
  );
  expect(text).toBe('Replies so far: 1');
});

describe('ids', () => {
  const idsOf = (html: string) => [...html.matchAll(/ (?:id|name)="([^"]*)"/g)].map(([, id]) => id);
  const linked = (id: string) => `<a href="#${id}">1</a><p id="${id}">Note</p>`;

  it("are never the publisher's, and stay only where a link needs them", () => {
    expect(entry(`${linked('location')}<img name="cookie" id="body" src="/a.png">`)).toBe(
      '<a href="#n1">1</a><p id="n1">Note</p><img src="https://gazette.example/a.png">',
    );
  });

  it('differ between entries, even if one copies the ids of another', () => {
    const [first = ''] = idsOf(sanitiseHtml(linked('a'), PAGE, { idScope: 'one' }));
    const others = [
      sanitiseHtml(linked(first), PAGE, { idScope: 'two' }),
      sanitiseHtml(linked(first), `${PAGE}-2`, { idScope: 'one' }),
    ];
    expect(new Set([first, ...others.flatMap(idsOf)]).size).toBe(3);
  });

  it('outlast an element that is not allowed', () => {
    expect(entry('<a href="#a">1</a><font id="a">Note</font>')).toBe('<a href="#n1">1</a><span id="n1">Note</span>');
  });

  it('are not made for a link to another page, or to a place that the entry lacks', () => {
    expect(entry('<a href="/other#a">1</a><a href="#more">2</a><p id="a">Note</p>')).toBe(
      `<a href="https://gazette.example/other#a">1</a><a href="${PAGE}#more">2</a><p>Note</p>`,
    );
  });
});

it('sets apart the marks and notes that only a style set apart', () => {
  expect(entry('In 2020<a class="footnote-anchor" href="#a">1</a><p id="a">Note</p>')).toBe(
    'In 2020<sup><a href="#n1">1</a></sup><p id="n1">Note</p>',
  );
  expect(entry('The bar<span class="sidenote">of sand</span> moves.')).toBe('The bar<span> (of sand)</span> moves.');
});
