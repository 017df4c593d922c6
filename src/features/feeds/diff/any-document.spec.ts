import fc from 'fast-check';
import { atom, StoredFeed, diffOf, entriesOf, rss } from '../../../../test/support/stored-feed.js';
import { garbled, oddText, oddValue, SCALE, SEED } from '../../../../test/support/generators/generated-input.js';
import { parseFeedAddress } from '../feed/feed-address.js';
import { readOpml } from '../opml/read-opml.js';
import { parseDate } from '../../../platform/dates/dates.js';

const options = { seed: SEED, numRuns: 300 * SCALE };
const DATE = 'Tue, 05 Mar 2024 10:00:00 +0100';

const RSS = rss(
  `<item><guid>g</guid><title>A &amp; b</title><link>/a</link><author>Ann</author><pubDate>${DATE}</pubDate>
    <description><![CDATA[<p><img src="a.png" srcset="b.png 2x">Text</p>]]></description>
    <enclosure url="/a.mp3" length="12" type="audio/mpeg"/><itunes:duration>1:02</itunes:duration></item>`,
  '<link>/</link><ttl>60</ttl>',
);
const ATOM = atom(
  `<entry xml:base="/b/"><id>g</id><title type="html">A</title><link href="a"/><updated>2024-03-05T10:00:00Z</updated>
    <author><name>Ann</name></author><content type="xhtml"><div><a href="c">Text</a></div></content>
    <link rel="enclosure" href="a.mp3" length="12"/><media:group><media:content url="v" duration="3"/></media:group></entry>`,
);

const fields = (names: string, more = {}) =>
  fc.record({ ...Object.fromEntries(names.split(' ').map((name) => [name, oddValue])), ...more }, { requiredKeys: [] });
const listOr = (item: fc.Arbitrary<unknown>) =>
  fc.oneof({ weight: 4, arbitrary: fc.array(item, { maxLength: 3 }) }, oddValue);
const jsonItem = fields('id url external_url title content_html content_text summary image date_published author', {
  authors: listOr(fields('name')),
  attachments: listOr(fields('url mime_type size_in_bytes duration_in_seconds')),
});
const jsonFeed = fields('title home_page_url author authors', { items: listOr(jsonItem) }).map((feed) =>
  JSON.stringify({ version: 'https://jsonfeed.org/version/1.1', ...feed }),
);

/** The document with other values in some of its texts and attributes. */
const refilled = (xml: string) =>
  fc
    .tuple(
      ...xml
        .split(/((?<=>)[^<]+|(?<==")[^"]+)/)
        .map((part, index) =>
          index % 2 ? fc.oneof({ weight: 3, arbitrary: fc.constant(part) }, oddText) : fc.constant(part),
        ),
    )
    .map((parts) => parts.join(''));

const isWeb = (url: string | null) => url === null || /^https?:$/.test(URL.parse(url)?.protocol ?? '');
const isAmount = (amount: number | null) => amount === null || (Number.isFinite(amount) && amount >= 0);
const isText = (text: string | null) => text === null || (typeof text === 'string' && !/[\0\p{Surrogate}]/u.test(text));

it.each([
  ['RSS', fc.oneof(refilled(RSS), garbled(RSS).chain(garbled))],
  ['Atom', fc.oneof(refilled(ATOM), garbled(ATOM).chain(garbled))],
  ['JSON Feed', jsonFeed],
])('refuses damaged %s, or reads it to sound entries that a second poll leaves alone', (_, documents) =>
  fc.assert(
    fc.asyncProperty(documents, async (document) => {
      const feed = new StoredFeed();
      const diff = await feed.poll(document);
      if (diff.kind !== 'feed') return;
      expect([isText(diff.title), isWeb(diff.siteUrl), isAmount(diff.ttlMinutes)]).not.toContain(false);
      for (const { title, author, content, url, publishedAt, enclosures } of feed.entries) {
        expect([title, author, content, ...enclosures.map(({ type }) => type)].map(isText)).not.toContain(false);
        expect([url, ...enclosures.map(({ url }) => url)].map(isWeb)).not.toContain(false);
        expect(enclosures.flatMap(({ length, duration }) => [length, duration]).map(isAmount)).not.toContain(false);
        expect(publishedAt ?? '2000-').toMatch(/^\d{4}-/);
      }
      expect(await feed.poll(document)).toMatchObject({ discovered: [], revised: [] });
    }),
    options,
  ),
);

it('reads a damaged date to an instant or to null', () => {
  const dates = fc.constantFrom(DATE, '2024-03-05T10:00:00 Europe/Paris', '2024年3月5日 下午3:00').chain(garbled);
  fc.assert(
    fc.property(dates, (date) => Number.isInteger(parseDate(date) ?? 0)),
    options,
  );
});

it('refuses a damaged address, or gives one that reads as itself', () => {
  fc.assert(
    fc.property(garbled('https://ann:secret@site.test:8080/a?b#c').chain(garbled), (typed) => {
      const address = parseFeedAddress(typed);
      if ('url' in address)
        expect(parseFeedAddress(address.url)).toMatchObject({ url: address.url, credentials: null });
    }),
    options,
  );
});

it('reads or refuses a damaged OPML file', () => {
  const file =
    '<opml><body><outline text="Folder"><outline title="A" xmlUrl="https://site.test/a"/></outline></body></opml>';
  fc.assert(
    fc.property(fc.oneof(refilled(file), garbled(file).chain(garbled)), (text) => {
      expect(JSON.stringify(readOpml(Buffer.from(text)))).not.toMatch(/(?<!\\)\\u(0000|d[89a-f])/);
    }),
    options,
  );
});

it('leaves no half of an emoji where it shortens a title', async () => {
  const [entry] = await entriesOf(rss(`<item><title>a${'🌱'.repeat(5000)}</title></item>`));
  expect(isText(entry!.title)).toBe(true);
});

it('counts an author that every entry inherits against the limit of one fetch', async () => {
  const items = Array.from({ length: 10_001 }, (_, id) => ({ id }));
  const diff = await diffOf(JSON.stringify({ title: 'Garden', author: 'a'.repeat(10_000), items }));
  expect(diff.kind === 'unreadable' && diff.reason).toMatch(/100,000,000 characters/);
});
