import { atom, diffOf, entriesOf, rss, StoredFeed } from '../../../../test/support/stored-feed.js';

const detailsOf = async (body: string) => (await entriesOf(body))[0]!.details;

describe('details', () => {
  it('are read from RSS', async () => {
    const body = rss(
      `<item><guid isPermaLink="false"> p-1 </guid><category domain="x">R&amp;amp;D</category><category><![CDATA[Fruit]]></category>
        <category>Fruit</category><category/><slash:comments>4</slash:comments><comments>/figs#talk</comments>
        <enclosure url="/a.mp3" type="audio/mpeg"/><itunes:image href="/a.jpg"/></item>`,
      `<description>&lt;p&gt;All  &lt;b&gt;about&lt;/b&gt; figs&lt;/p&gt;</description><language>en_GB</language>
        <itunes:image href="/cover.jpg"/><image><url>/logo.png</url><title>Logo</title></image>
        <itunes:new-feed-url>https://new.test/feed</itunes:new-feed-url>`,
    );
    expect(await diffOf(body)).toMatchObject({
      title: 'Garden',
      details: { description: 'All about figs', language: 'en-GB', iconUrl: 'https://site.test/logo.png' },
      newFeedUrl: 'https://new.test/feed',
    });
    expect(await detailsOf(body)).toEqual({
      guid: 'p-1',
      tags: ['R&D', 'Fruit'],
      commentsUrl: 'https://site.test/figs#talk',
      imageUrl: 'https://site.test/a.jpg',
    });
  });

  it('are read from RDF', async () => {
    const body = `<rdf:RDF><channel><title>Garden</title><description>Figs</description><dc:language>fr</dc:language></channel>
      <image rdf:about="x"><url>/logo.gif</url></image><item rdf:about="urn:a"><dc:subject>Fruit</dc:subject></item></rdf:RDF>`;
    expect(await diffOf(body)).toMatchObject({
      details: { description: 'Figs', language: 'fr', iconUrl: 'https://site.test/logo.gif' },
      discovered: [{ details: { guid: 'urn:a', tags: ['Fruit'] } }],
    });
  });

  it('are read from Atom', async () => {
    const body = atom(
      `<subtitle>a &lt; b</subtitle><logo>/logo.png</logo><icon>/icon.png</icon><entry><id>urn:a</id>
        <category term="fruit"/><category term="t1" label="Trees"/><category scheme="http://a.test/2005#kind" term="post"/>
        <link rel="replies" href="/talk.atom"/><link rel="replies" type="text/html" href="/talk"/>
        <media:group><media:thumbnail url="/t"/></media:group></entry>`,
      'xml:lang="de-CH"',
    );
    expect(await diffOf(body)).toMatchObject({
      details: { description: 'a < b', language: 'de-CH', iconUrl: 'https://site.test/icon.png' },
    });
    expect(await detailsOf(body)).toEqual({
      guid: 'urn:a',
      tags: ['fruit', 'Trees'],
      commentsUrl: 'https://site.test/talk',
      imageUrl: 'https://site.test/t',
    });
  });

  it('are read from JSON Feed', async () => {
    const items = [{ id: 7, tags: ['Fruit', {}, ' '], image: '/a.png' }];
    const feed = {
      title: 'Garden',
      description: 'Figs',
      language: 'nl',
      icon: '/big.png',
      favicon: '/small.png',
      items,
    };
    expect(await diffOf(JSON.stringify(feed))).toMatchObject({
      details: { description: 'Figs', language: 'nl', iconUrl: 'https://site.test/small.png' },
      discovered: [{ details: { guid: '7', tags: ['Fruit'], imageUrl: 'https://site.test/a.png' } }],
    });
  });

  it('are bounded, and hold no script, count or login', async () => {
    const tags = Array.from({ length: 150 }, (_, n) => `<category>${n}${'a'.repeat(300)}</category>`).join('');
    const item = `<guid>${'g'.repeat(9000)}</guid>${tags}<comments>12</comments><media:thumbnail url="javascript:x"/>`;
    const body = rss(
      `<item>${item}</item>`,
      `<description>${'a'.repeat(3000)}</description><language>Any at all</language>`,
    );
    expect(await diffOf(body)).toMatchObject({ details: { description: 'a'.repeat(2000), language: null } });
    expect(await detailsOf(body)).toEqual({ tags: Array(100).fill(expect.stringMatching(/^.{200}$/)) });

    const url = 'https://ada:secret@site.test/a';
    const fields = `<link>${url}</link><image><url>${url}</url></image><itunes:new-feed-url>${url}</itunes:new-feed-url>`;
    const withLogins = rss(
      `<item>${fields}<guid>${url}</guid><comments>${url}</comments><enclosure url="/a"/></item>`,
      fields,
    );
    expect(JSON.stringify(await diffOf(withLogins))).not.toContain('secret');
  });

  it('follow the publisher three times between two versions, without a revision', async () => {
    const feed = new StoredFeed();
    const tagsAfter = async (tag: string, text = 'Sow.') => {
      await feed.poll(rss(`<item><guid>a</guid><category>${tag}</category><description>${text}</description></item>`));
      return feed.entries[0]!.details!.tags;
    };
    for (const tag of ['a', 'b', 'b', 'c', 'd']) expect(await tagsAfter(tag)).toEqual([tag]);
    expect([await tagsAfter('e'), feed.revisions]).toEqual([['d'], 0]);
    expect([await tagsAfter('e', 'Reap.'), feed.revisions]).toEqual([['e'], 1]);
  });
});

describe('an enclosure', () => {
  const episode = (url: string, text = 'Sow 10.') =>
    rss(`<item><guid>a</guid><title>Figs</title><description>${text}</description><enclosure url="${url}"/></item>`);

  it.each(['/a.mp3?Expires=KEY', '/a.mp3?members-pass=KEY', '/signed/KEY/a.mp3'])('is renewed at %s', async (path) => {
    const feed = new StoredFeed();
    await feed.poll(episode(path.replace('KEY', 'one')));
    const url = `https://site.test${path.replace('KEY', 'two')}`;
    expect(await feed.poll(episode(url))).toMatchObject({ renewed: [{ seq: 1, enclosures: [{ url }] }], detailed: [] });
    expect([feed.entries.length, feed.revisions]).toEqual([1, 0]);
  });

  it.each([
    ['another file', episode('/b.mp3?pass=two')],
    ['a number in the text', episode('/a.mp3?pass=two', 'Sow 12.')],
  ])('that is signed does not hide %s', async (_, edited) => {
    const feed = new StoredFeed();
    await feed.poll(episode('/a.mp3?pass=one'));
    expect(await feed.poll(edited)).toMatchObject({ revised: [{ seq: 1 }], renewed: [] });
  });
});

describe('an entry that an earlier version stored', () => {
  const STORED = {
    plain: {
      item: '<item><guid>a</guid><title>Figs</title><category>Fruit</category><description>Sow 10.</description></item>',
      identity: 'W/kbw6IdXPTKl4ESyhu9ygAAAAAAAAAA1Z4u1QiLBdL9oyuWD1Tse40dDX3TKJ8/Nqnn8clbgv8AAAAAAAAAAA==',
    },
    podcast: {
      item: '<item><guid>a</guid><title>Figs</title><description>Sow 10.</description><enclosure url="/2024/a.mp3"/></item>',
      identity: 'oN9jV5kftfPKl4ESyhu9ygAAAAAAAAAA1Z4u1QiLBdLd9u+z+8Dhh40dDX3TKJ8/VBSZBzoOU28AAAAAAAAAAA==',
    },
    signed: {
      item: '<item><guid>a</guid><title>Figs</title><enclosure url="/a.mp3?pass=one"/></item>',
      identity: 'v5nhe9sxZKbKl4ESyhu9ygAAAAAAAAAA1Z4u1QiLBdKTPIIC6hPCXSqyY19Ql41pp9j+0s/l8wIAAAAAAAAAAA==',
    },
    login: {
      item: '<item><link>https://ada:secret@site.test/a</link><enclosure url="https://ada:secret@site.test/a.mp3"/></item>',
      identity: 'TNYp5C/csFYAAAAAAAAAAKLWErHsM8qFAAAAAAAAAADGqaJcbaSi3AHIl2I1bhv4o7Ha4uxWeEUAAAAAAAAAAA==',
    },
    garbled: {
      item: '<item><description>Crème d’août</description></item>',
      identity: '0+Aqe0lzwBoAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAD9io7+Ez55Du9C9Daf/HFuNqnn8clbgv8AAAAAAAAAAA==',
    },
  };
  const withCounter = (item: string) => item.replace('</item>', '<slash:comments>2</slash:comments></item>');

  function upgraded({ identity }: { identity: string }) {
    const feed = new StoredFeed();
    feed.entries.push({
      identity,
      title: null,
      url: null,
      author: null,
      content: '',
      publishedAt: null,
      enclosures: [],
    });
    return feed;
  }

  async function expectDescribedOnce(feed: StoredFeed, item: string, type?: string) {
    const unchanged = { offered: [1], discovered: [], revised: [] };
    expect(await feed.poll(rss(item), type)).toMatchObject({ ...unchanged, detailed: [{ seq: 1 }] });
    expect(await feed.poll(rss(item), type)).toMatchObject({ ...unchanged, detailed: [] });
  }

  it.each(['plain', 'podcast', 'signed', 'login'] as const)('is described once and not revised: %s', async (kind) => {
    const { item } = STORED[kind];
    for (const offered of [item, withCounter(item).replace('=one', '=two')]) {
      const feed = upgraded(STORED[kind]);
      await expectDescribedOnce(feed, offered);
      expect(await feed.poll(rss(withCounter(offered)))).toMatchObject({ discovered: [], revised: [] });
    }
  });

  it('is recognised although it was decoded wrongly', () =>
    expectDescribedOnce(upgraded(STORED.garbled), STORED.garbled.item, 'text/xml; charset=latin1'));

  it.each(['plain', 'podcast'] as const)('is still revised for a real edit: %s', async (kind) => {
    const edited = rss(STORED[kind].item.replace('10', '12'));
    expect(await upgraded(STORED[kind]).poll(edited)).toMatchObject({ revised: [{ seq: 1 }], detailed: [] });
  });
});
