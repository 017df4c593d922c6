import { entriesOf, rss, StoredFeed } from '../support/stored-feed.js';

const ITEMS = [
  `<title>10&lt;sup&gt;6&lt;/sup&gt; tides</title><link>https://site.test/tides?utm_source=rss&amp;wt_mc=feed</link>
    <description><![CDATA[<p>Half is <math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>.<sup><a href="#n">1</a></sup></p>
    <p id="n">Roughly.</p><img src="/open.gif" width="1" height="1">]]></description>`,
  `<description><![CDATA[<iframe src="https://www.youtube.com/embed/a"></iframe><img data-src="/boat.jpg">
    <pre><span class="lineno">1</span>go()</pre><a href="/fees?msclkid=1">Fees</a>]]></description>`,
];
/** What version 0.1.0 stored for those items, oldest first. */
const STORED_IDENTITIES = [
  'iXgIo4PxFsgAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA49CXPwOXpPv/TSwR8GbuFRPuqA8//VDoAAAAAAAAAAA==',
  '4gMlIk/OdEwAAAAAAAAAAKAifpkzKcYJtQulZDNOE0RIe1EP4SpjWu8ElfJKJpkq3ArnnuBETdsAAAAAAAAAAA==',
];

const feedWith = (extra: string) => rss(ITEMS.map((item) => `<item>${item}${extra}</item>`).join(''));

it.each([
  ['byte for byte the same', ''],
  ['written differently', '<!-- generated again -->'],
])('neither doubles nor revises an entry that an older version stored, when its item is %s', async (_, extra) => {
  const feed = new StoredFeed();
  const entries = await entriesOf(feedWith(''));
  feed.entries.push(...entries.map((entry, index) => ({ ...entry, identity: STORED_IDENTITIES[index]! })));
  expect(await feed.poll(feedWith(extra))).toMatchObject({ offered: [1, 2], discovered: [], revised: [] });
});

it("takes the tracking parameters off an entry's own address, and links its notes within it", async () => {
  const entry = (await entriesOf(feedWith(''))).at(-1);
  expect(entry).toMatchObject({
    url: 'https://site.test/tides',
    content: expect.stringMatching(/href="#(.+?)".* id="\1"/s),
  });
});
