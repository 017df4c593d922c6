import { atom, diffOf, entriesOf, rss } from '../../../../test/support/stored-feed.js';

const item = async (fields: string, head?: string) => (await entriesOf(rss(`<item>${fields}</item>`, head)))[0]!;
const entry = async (fields: string) => (await entriesOf(atom(`<entry>${fields}</entry>`)))[0]!;

describe('formats', () => {
  it('reads RSS with a podcast episode', async () => {
    const body = rss(
      `<item><title>Figs</title><link>https://site.test/figs</link><author>a@site.test (Ada)</author>
        <pubDate>Tue, 05 Mar 2024 09:00:00 +0100</pubDate><description>Short</description>
        <content:encoded><![CDATA[<p>Long</p>]]></content:encoded><itunes:duration>1:02:03</itunes:duration>
        <enclosure url="/figs.mp3" type="Audio/MPEG" length="0"/><media:content url="/figs.mp3" fileSize="12"/></item>`,
      '<atom:link rel="self" href="/blog/feed.xml"/><image><link>/logo</link></image><link>/</link><ttl>90</ttl>',
    );
    expect(await diffOf(body)).toEqual({
      kind: 'feed',
      title: 'Garden',
      siteUrl: 'https://site.test/',
      hubLinks: { hub: null, self: 'https://site.test/blog/feed.xml' },
      details: { description: null, language: null, iconUrl: null },
      newFeedUrl: null,
      ttlMinutes: 90,
      offered: [],
      detailed: [],
      renewed: [],
      revised: [],
      discovered: [
        {
          identity: expect.any(String),
          title: 'Figs',
          url: 'https://site.test/figs',
          author: 'Ada',
          content: '<p>Long</p>',
          publishedAt: '2024-03-05T08:00:00.000Z',
          enclosures: [{ url: 'https://site.test/figs.mp3', type: 'audio/mpeg', length: 12, duration: 3723 }],
          details: {},
        },
      ],
    });
  });

  it('reads RSS 1.0, whatever its prefixes', async () => {
    const body = `<r:RDF xmlns:d="http://purl.org/dc/elements/1.1/"><channel><title>Garden</title></channel>
      <item rdf:about="https://site.test/figs"><d:title>Figs</d:title><d:date>2024-03-05</d:date>
      <d:creator>Ada</d:creator><d:creator>Bo</d:creator></item></r:RDF>`;
    expect(await entriesOf(body)).toMatchObject([
      { title: 'Figs', url: 'https://site.test/figs', author: 'Ada, Bo', publishedAt: '2024-03-05T00:00:00.000Z' },
    ]);
  });

  it('reads Atom with a prefix, and gives entries the author of the feed', async () => {
    const body = `<a:feed xmlns:a="http://www.w3.org/2005/Atom"><a:author><a:name>Ada</a:name></a:author><a:entry>
      <a:source><a:title>Elsewhere</a:title></a:source><a:title>Figs</a:title><a:link rel="replies" href="/c"/>
      <a:link type="application/pdf" href="/p"/><a:link href="/figs"/><a:link rel="enclosure" href="/f.ogg"/>
      <a:updated>2024-03-06T00:00:00Z</a:updated><a:published>2024-03-05T00:00:00Z</a:published></a:entry></a:feed>`;
    expect(await entriesOf(body)).toMatchObject([
      {
        title: 'Figs',
        url: 'https://site.test/figs',
        author: 'Ada',
        publishedAt: '2024-03-05T00:00:00.000Z',
        enclosures: [{ url: 'https://site.test/f.ogg' }],
      },
    ]);
  });

  it('reads JSON Feed, past a warning and past fields of the wrong type', async () => {
    const items = [
      { id: 2, title: 'a <b>', content_text: 'c < d\ne', authors: [{ name: 'Ada' }], url: '/2', attachments: 7 },
      null,
      { id: '1', title: [], content_html: '<p>f</p>', attachments: [{ url: '/f.mp3', duration_in_seconds: 61.2 }] },
    ];
    const body = `<b>Notice</b>: x\n${JSON.stringify({ version: 'https://jsonfeed.org/version/1.1', items })} junk`;
    expect(await entriesOf(body)).toMatchObject([
      { title: null, content: '<p>f</p>', enclosures: [{ url: 'https://site.test/f.mp3', duration: 61 }] },
      { title: 'a <b>', content: 'c &lt; d<br>\ne', author: 'Ada', url: 'https://site.test/2' },
    ]);
  });

  it('takes a video’s text and thumbnail from its media group', async () => {
    const group = `<media:group><media:title>Figs</media:title><media:thumbnail url="/t.jpg"/>
      <media:description>One\ntwo</media:description></media:group>`;
    expect(await entry(group)).toMatchObject({
      title: 'Figs',
      content: 'One<br>\ntwo',
      enclosures: [{ url: 'https://site.test/t.jpg' }],
    });
  });

  it('accepts a feed with no items', async () => {
    expect(await entriesOf(rss(''))).toEqual([]);
    expect(await entriesOf('<feed/>')).toEqual([]);
  });

  it('lists entries oldest first, with undated ones between their neighbours', async () => {
    const dated = (title: string, day?: number) =>
      `<item><title>${title}</title>${day ? `<pubDate>2024-03-0${day}</pubDate>` : ''}</item>`;
    const order = async (...items: string[]) =>
      (await entriesOf(rss(items.join('')))).map(({ title }) => title).join('');
    expect(await order(dated('e'), dated('d', 3), dated('c'), dated('b', 1), dated('a', 1))).toBe('abcde');
    expect(await order(dated('a', 1), dated('b'), dated('c', 3))).toBe('abc');
  });
});

describe('titles', () => {
  it.each([
    ['Salt &amp;amp; pepper', 'Salt & pepper'],
    ['<![CDATA[It&#8217;s\n <em>here</em>]]>', 'It’s here'],
    ['Why Vec&lt;T&gt; and &lt;div&gt;', 'Why Vec<T> and <div>'],
    ['1 < 2 & R&D &hearts; &#146; &bogus;', '1 < 2 & R&D ♥ ’ &bogus;'],
    ['a\0b\vc', 'ab c'],
  ])('reads the RSS title %j', async (written, title) => {
    expect(await item(`<title>${written}</title>`)).toMatchObject({ title });
  });

  it.each([
    ['<title>&lt;b&gt;a&lt;/b&gt; &amp;amp;</title>', '<b>a</b> &amp;'],
    ['<title type="html">&lt;b&gt;a&lt;/b&gt; &amp;lt;i&amp;gt;</title>', 'a <i>'],
    ['<title type="xhtml"><div>a <b>b</b> &lt;c&gt;</div></title>', 'a b <c>'],
    ['<title>a <b>b</b></title>', 'a b'],
  ])('reads the Atom title %s', async (written, title) => {
    expect(await entry(written)).toMatchObject({ title });
  });
});

describe('bodies', () => {
  it.each([
    ['<content type="text">&lt;b&gt;a&lt;/b&gt;</content>', '&lt;b&gt;a&lt;/b&gt;'],
    ['<content>&lt;b&gt;a&lt;/b&gt;</content>', '<b>a</b>'],
    [
      '<content type="xhtml"><h:div>a <h:b>b</h:b><h:i/> &lt;c&gt;<![CDATA[<d>]]></h:div></content>',
      'a <b>b</b><i></i> &lt;c&gt;&lt;d&gt;',
    ],
    ['<content type="xhtml">&lt;b&gt;a&lt;/b&gt;</content>', '<b>a</b>'],
    ['<content type="text/html" mode="base64">PGI+YTwvYj4=</content>', '<b>a</b>'],
    [
      '<summary type="xhtml"><div><details><summary>a</summary>b</details><p>c</p></div></summary>',
      '<details><summary>a</summary>b</details><p>c</p>',
    ],
    ['<content type="image/png">AAAA</content><summary>a</summary>', 'a'],
    ['<content type="html"> </content><summary>a</summary>', 'a'],
    ['<description><p>a<br>b &lt; c<script>if (a<b) x("</p>")</script></description>', '<p>a<br>b &lt; c</p>'],
    ['<description>&amp;lt;p&amp;gt;a&amp;lt;/p&amp;gt;</description>', '<p>a</p>'],
    ['<description><![CDATA[<![CDATA[<b>a</b>]]>]]></description>', '<b>a</b>'],
    ['<description><![CDATA[a</description></entry>]]]]><![CDATA[>\r\nb]]></description>', 'a]]&gt;\nb'],
  ])('reads %j', async (written, content) => {
    expect(await entry(written)).toMatchObject({ content });
  });
});

describe('links', () => {
  it.each([
    ['<link>\n /a?b=1&copy=2&amp;c=3 </link>', 'https://site.test/a?b=1&copy=2&c=3'],
    ['<link><![CDATA[/a?b=1&amp;c=2]]></link>', 'https://site.test/a?b=1&c=2'],
    ['<guid>https://site.test/a</guid>', 'https://site.test/a'],
    ['<guid isPermaLink="false">https://site.test/a</guid>', null],
    [
      '<link>https://proxy.test/a</link><feedburner:origLink>https://site.test/a</feedburner:origLink>',
      'https://site.test/a',
    ],
    ['<link>javascript:alert(1)</link>', null],
  ])('reads %j', async (written, url) => {
    expect(await item(`<title>a</title>${written}`)).toMatchObject({ url });
  });

  it('resolves against xml:base at every level', async () => {
    const body = atom(
      `<entry xml:base="b/"><link xml:base="c/" href="d"/>
      <content type="xhtml" xml:base="e/"><div xml:base="f/"><img src="g"/></div></content></entry>`,
      'xml:base="https://other.test/a/"',
    );
    expect(await entriesOf(body)).toMatchObject([
      { url: 'https://other.test/a/b/c/d', content: '<img src="https://other.test/a/b/e/f/g">' },
    ]);
  });

  it('resolves a hosted feed’s links against its site, and a body’s against its entry', async () => {
    const fields = '<link>/posts/a/</link><description>&lt;img src="b"&gt;</description>';
    expect(await item(fields, '<link>https://home.test</link>')).toMatchObject({
      url: 'https://home.test/posts/a/',
      content: '<img src="https://home.test/posts/a/b">',
    });
  });
});

describe('web pages', () => {
  it('gives the feeds that a page links to, best first', async () => {
    const page = `<!doctype html><base href="/sub/"><link rel=alternate hreflang=de href=/de>
      <link rel="alternate" type="application/json" href="/wp-json/posts/feed">
      <link rel="alternate" type="application/rss+xml" title="Comments" href="/c.xml">
      <!-- <link rel="alternate" type="application/rss+xml" href="/old.xml"> -->
      <LINK REL="Home Alternate" TYPE="application/atom+xml" HREF="feed?a=1&amp;b=2">
      <link rel="alternate" type="application/rss+xml" href="javascript:x">
      <p>Write <rss><channel></channel></rss>`;
    expect(await diffOf(page)).toEqual({
      kind: 'page',
      feedUrls: ['https://site.test/sub/feed?a=1&b=2', 'https://site.test/c.xml'],
    });
  });

  it('stops reading a page where it is nested too deeply', async () => {
    const link = (href: string) => `<link rel="alternate" type="application/rss+xml" href="${href}">`;
    const page = `<html>${link('/a')}${'<b>'.repeat(500_000)}${link('/b')}`;
    expect(await diffOf(page)).toEqual({ kind: 'page', feedUrls: ['https://site.test/a'] });
  });
});
