import fc from 'fast-check';
import { atom, diffOf, entriesOf, rss } from '../../../../test/support/stored-feed.js';

const good = (title: string) =>
  `<item><title>${title}</title><description><![CDATA[<p>${title}'s "text"</p>]]></description><!-- x --></item>`;
const titles = async (body: string | Uint8Array) => (await entriesOf(body)).map(({ title }) => title);
const refusal = (cause: RegExp) => ({ kind: 'unreadable', reason: expect.stringMatching(cause) });

describe('a faulty feed', () => {
  it.each([
    ['a warning before it', `<br /><b>Warning</b>: x in <b>feed.php</b>\n<?xml version="1.0"?>${rss(good('a'))}`],
    ['an error page before it', `<html><body>Oops</body></html>\n${rss(good('a'))}`],
    ['a script after it', `${rss(good('a'))}<script>x("<item>")</script>\0`],
    ['a second copy after it', rss(good('a')) + rss(good('b'))],
    ['a commented item', rss(`<!-- ${good('b').replace('<!-- x -->', '')} -->${good('a')}`)],
    ['items outside the channel', `<rss><channel><title>x</title></channel>${good('a')}</rss>`],
    ['upper-case names', '<RSS><CHANNEL><ITEM><TITLE>a</TITLE></ITEM></CHANNEL></RSS>'],
    ['a field named item', rss('<item><tags><item><title>b</title></item></tags><title>a</title></item>')],
    [
      'a declared entity',
      `<!DOCTYPE rss [<!ENTITY one "a"><!ENTITY two "&one;">]>${rss('<item><title>&two;</title></item>')}`,
    ],
    [
      'an external entity',
      `<!DOCTYPE rss [<!ENTITY x SYSTEM "secret.txt">]>${rss('<item><title>a&x;</title></item>')}`,
    ],
    ['UTF-16', Buffer.from(`\ufeff${rss(good('a'))}`, 'utf16le').swap16()],
  ])('is read with %s', async (_, body) => {
    expect(await titles(body)).toEqual(['a']);
  });

  it.each([
    ['no end tag', '<item><title>bad</title>'],
    ['an open quote', '<item><title>bad</title><enclosure url="x></item>'],
    ['an open quote in its start tag', '<item id="x><title>bad</title></item>'],
    ['an open CDATA section', '<item><title>bad</title><description><![CDATA[x</description></item>'],
    ['an open comment', '<item><title>bad</title><!-- x</item>'],
    ['an open field', '<item><title>bad</title><description>x</item>'],
    ['an open script', '<item><title>bad</title><script>x</item>'],
    ['stray end tags', '<item></channel></rss></b><title>bad</title></item>'],
    ['attributes run together', '<item><title a="1"b="2">bad</title></item>'],
  ])('loses no item to one with %s', async (_, bad) => {
    expect(await titles(rss(good('c') + bad + good('a')))).toEqual(['a', 'bad', 'c']);
  });

  it('keeps the neighbours of an item that holds any soup of markup', async () => {
    const piece = fc.constantFrom(
      ...'< > / " \' = & &# ; <? <! <!-- <![CDATA[ <a <b> </b> <_> <x> </x> <title> </title> <link <script>'.split(' '),
      ...[
        ' ',
        ' 1=',
        ' href=',
        ' xml:base=',
        ' type=',
        '<description>',
        '<guid>',
        '<pubDate>',
        '<constructor>',
        '\0',
        'x',
      ],
    );
    await fc.assert(
      fc.asyncProperty(fc.array(piece, { maxLength: 20, size: 'max' }), async (pieces) => {
        const entries = await entriesOf(rss(`${good('c')}<item>${pieces.join('')}</item>${good('a')}`));
        expect([entries[0], entries.at(-1)]).toMatchObject([
          { title: 'a', content: `<p>a's "text"</p>` },
          { title: 'c', content: `<p>c's "text"</p>` },
        ]);
      }),
      { seed: 2, numRuns: 1000 },
    );
  });

  it('gives back any text that was escaped properly', async () => {
    await fc.assert(
      fc.asyncProperty(fc.string({ unit: 'grapheme', minLength: 1 }), async (text) => {
        const escaped = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
        const body = atom(`<entry><id>1</id><title>${escaped}</title></entry>`);
        expect(await titles(body)).toEqual([text.replace(/\s+/g, ' ').trim() || null]);
      }),
      { seed: 3, numRuns: 200 },
    );
  });
});

describe('a refusal', () => {
  it.each([
    rss(`${good('b')}<item><description><![CDATA[Write </channel></rss>, then stop]]></description></item>`),
    atom('<entry><title>a</title></entry>'),
    JSON.stringify({ version: 'https://jsonfeed.org/version/1', items: [{ id: '1', title: 'a}]}' }] }),
  ])('meets a download cut anywhere: %s', async (body) => {
    // Cut just after the quoted end tag, the download cannot be told from a whole one.
    const ambiguous = body.indexOf('</rss>') + '</rss>'.length;
    for (let length = 70; length < body.length; length++) {
      if (length !== ambiguous) expect(await diffOf(body.slice(0, length))).toEqual(refusal(/cut off/));
    }
  });

  const laughs = Array.from({ length: 9 }, (_, n) => `<!ENTITY e${n + 1} "${`&e${n};`.repeat(10)}">`).join('');
  it.each([
    ['nothing', ' \n', /empty/],
    ['plain text', 'Service unavailable', /not an RSS, Atom or JSON feed/],
    ['other XML', '<?xml version="1.0"?><urlset></urlset>', /not an RSS, Atom or JSON feed/],
    ['other RDF', '<rdf:RDF></rdf:RDF>', /neither a channel nor items/],
    ['other JSON', '{"error":"no"}', /not a JSON Feed/],
    ['broken JSON', '{"items":[,]}', /not valid JSON/],
    ['OPML', '<opml><head></head><body></body></opml>', /OPML/],
    ['nested entities', `<!DOCTYPE rss [<!ENTITY e0 "ha">${laughs}]>${rss('&e9;')}`, /entit/],
    ['an entity in a loop', `<!DOCTYPE rss [<!ENTITY e "&e;">]>${rss('&e;')}`, /entit/],
    [
      'a large entity used often',
      `<!DOCTYPE rss [<!ENTITY e "${'x'.repeat(50_000)}">]>${rss('&e;'.repeat(50_000))}`,
      /entit/,
    ],
    ['deep XML', rss(`<item>${'<a>'.repeat(50_000)}</item>`), /nested/],
    ['deep XHTML', atom(`<entry><content type="xhtml">${'<div>'.repeat(50_000)}</content></entry>`), /nested/],
    ['deep JSON', `{"items":${'['.repeat(50_000)}`, /nested/],
    ['too many items', rss('<item></item>'.repeat(100_001)), /100,000 items/],
    ['too many elements', rss(`<item>${'<a/>'.repeat(100_001)}</item>`), /100,000 elements/],
    ['too many entities in an item', rss(`<item><title>${'&'.repeat(1_000_001)}</title></item>`), /1,000,000 markup/],
    [
      'too much markup',
      rss(`<item><description>${'&lt;a>'.repeat(4_000_000)}</description></item>`),
      /4,000,000 markup/,
    ],
  ])('names the cause for %s', async (_, body, cause) => {
    expect(await diffOf(body)).toEqual(refusal(cause));
  });
});

describe('HTML with too many tags', () => {
  const inItem = (field: string, content: string) => `<item><${field}>${content}</${field.split(' ')[0]}></item>`;
  const inJson = (items: object[]) => JSON.stringify({ title: 'Garden', items }).replaceAll('<', '\\u003c');
  const html = '<b></b>'.repeat(125_001);
  const escaped = html.replaceAll('<', '&lt;');

  it.each([
    ['unescaped', rss(inItem('description', html))],
    ['in CDATA', rss(inItem('description', `<![CDATA[${html}]]>`))],
    ['escaped', rss(inItem('description', escaped))],
    ['escaped twice', rss(inItem('description', `&amp;lt;p&amp;gt;${escaped.replaceAll('&', '&amp;')}`))],
    ['in base64', rss(inItem('content type="html" mode="base64"', btoa(html)))],
    ['in a title', rss(inItem('title', escaped))],
    ['in an author', rss(inItem('author', escaped))],
    ['in JSON', inJson([{ content_html: html }])],
    ['made from the lines of plain text', inJson([{ content_text: 'a\n'.repeat(250_002) }])],
  ])('is refused %s', async (_, body) => {
    expect(await diffOf(body)).toEqual(refusal(/250,000 HTML tags/));
  });

  it('is refused when the tags are spread over many bodies', async () => {
    const items = Array.from({ length: 21 }, (_, id) => ({ id, content_html: '<a>'.repeat(100_000) }));
    expect(await diffOf(inJson(items))).toEqual(refusal(/2,000,000 HTML tags/));
  });
});

describe('a large entry', () => {
  const withBody = (body: string) =>
    entriesOf(rss(`<item><description><![CDATA[${body}]]></description></item>${good('a')}`));

  it('is kept whole at several MB', async () => {
    const body = `<p>${'word '.repeat(1_000_000)}end</p>`;
    expect((await withBody(body))[1]!.content === body).toBe(true);
  });

  it.each([
    ['語', 4_100_000],
    ['x', 13_000_000],
  ])('is shortened past 12 MB of %s, and says so', async (character, count) => {
    const [other, large] = await withBody(`<p>${character.repeat(count)}</p>`);
    expect(Buffer.byteLength(JSON.stringify(large))).toBeLessThan(12_000_000);
    expect(Buffer.byteLength(large!.content)).toBeGreaterThan(11_000_000);
    expect(large!.content.slice(-120)).toContain(`${character}</p><p><em>This entry is too large`);
    expect(other!.title).toBe('a');
  });
});
