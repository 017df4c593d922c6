import { diffFeed } from '../../diff/diff-feed.js';
import { NONE_KNOWN } from '../../diff/feed-diff.js';
import { discoverHub } from './discover-hub.js';

const [FEED, HUB] = ['https://site.test/feed', 'https://hub.test/'];
const links = (prefix: string, hub = HUB, self = FEED) =>
  `<${prefix}link rel="hub" href="${hub}"/><${prefix}link rel="hub" href="https://second.test/"/><${prefix}link rel="self" href="${self}"/>`;
const atom = (hub?: string, self?: string) =>
  `<feed xmlns="http://www.w3.org/2005/Atom">${links('', hub, self)}</feed>`;

async function hubOf(document: string, { url = FEED, link }: { url?: string; link?: string } = {}) {
  const diff = await diffFeed({ bytes: Buffer.from(document), url, known: NONE_KNOWN });
  return discoverHub(url, { url, headers: { link } }, (diff.kind === 'feed' && diff.hubLinks) || null);
}

it.each([
  ['Atom', atom()],
  ['Atom with a relative self link', atom(HUB, '/feed')],
  ['RSS', `<rss xmlns:a10="http://www.w3.org/2005/Atom"><channel><link>/</link>${links('a10:')}</channel></rss>`],
  [
    'JSON Feed',
    JSON.stringify({
      title: 'A',
      feed_url: FEED,
      hubs: [
        { type: 'rssCloud', url: FEED },
        { type: 'WebSub', url: HUB },
      ],
      items: [],
    }),
  ],
])('finds the first hub and the topic in %s', async (_, document) => {
  expect(await hubOf(document)).toEqual({ url: HUB, topic: FEED, isTrusted: true });
});

it('prefers Link headers, unless they are malformed', async () => {
  const link = '</style.css>; rel=preload, <https://other.test/hub>; rel="hub", </topic>; rel=self';
  expect(await hubOf(atom(), { link })).toMatchObject({
    url: 'https://other.test/hub',
    topic: 'https://site.test/topic',
  });
  expect(await hubOf(atom(), { link: 'hub; rel=<' })).toMatchObject({ url: HUB });
});

it('finds none without a self link, off the web, or where an address holds a secret', async () => {
  const found = await Promise.all([
    hubOf(atom().replace('"self"', '"via"')),
    hubOf(atom('ftp://hub.test/')),
    hubOf(atom(), { url: `${FEED}?access_token=1` }),
    hubOf(atom(HUB, `${FEED}?api-key=1`)),
    hubOf(atom(), { link: '<https://me:pw@site.test/feed>; rel=self' }),
  ]);
  expect(found).toEqual([null, null, null, null, null]);
});

it.each([
  [`${FEED}?tag=cats`, FEED, false],
  ['https://site.test/cats/feed', FEED, false],
  ['https://filter.test/feed', FEED, false],
  [`${FEED}?tag=cats&n=5`, `${FEED}?n=5&tag=cats`, true],
  [FEED, 'http://www.site.test/feed/', true],
])('for the feed %s, trusts the topic %s: %s', async (url, topic, isTrusted) => {
  expect(await hubOf(atom(HUB, topic.replace('&', '&amp;')), { url })).toEqual({ url: HUB, topic, isTrusted });
});

it("does not trust a hub that lacks the feed's TLS", async () => {
  expect(await hubOf(atom('http://hub.test/'))).toMatchObject({ isTrusted: false });
});

it('notes where a feed redirects to, as the base of pushed links', () => {
  const links = { hub: HUB, self: FEED };
  expect(discoverHub('https://old.test/feed', { url: FEED, headers: {} }, links)).toMatchObject({
    isTrusted: true,
    base: FEED,
  });
});
