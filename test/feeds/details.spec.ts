import { Feedlog } from '../support/feedlog.js';
import { opml, outline, type Page, Publisher } from '../support/publisher.js';
import { readerApp } from '../support/clients/reader-app.js';
import { rss } from '../support/stored-feed.js';
import { until } from '../support/until.js';

const feedlog = Feedlog.forTests();
const publisher = Publisher.forTests();

const item = (guid: string, fields = '') => `<item><guid>${guid}</guid><title>On ${guid}</title>${fields}</item>`;
const eventCount = async () => (await feedlog.operator.list('/admin/events')).length;

async function subscriber({ url }: Pick<Page, 'url'>, login = {}) {
  const user = await feedlog.user();
  const { id } = await user.ok('POST', '/source', { url, ...login });
  return Object.assign(user, {
    source: () => user.ok('GET', `/source/${id}`),
    refresh: () => user.ok('POST', `/source/${id}/refresh`),
  });
}

it('gives a stored entry its details once, and not as an edit', async () => {
  const feed = publisher.page(rss(item('a')));
  const user = await subscriber(feed);
  const path = `/userfeed/${(await user.list('/userfeeds'))[0].id}`;
  const [before, history] = [await user.get(path), await user.list(`${path}/history`)];

  const fields = '<category>Fruit</category><comments>/talk</comments><itunes:image href="/a.png"/>';
  feed.body = rss(item('a', fields), '<description>Figs</description><language>en</language>');
  expect(await user.refresh()).toEqual({ outcome: 'unchanged', discovered: 0 });
  const details = { tags: ['Fruit'], commentsUrl: `${publisher.origin}/talk`, imageUrl: `${publisher.origin}/a.png` };
  const after = await user.get(path);
  expect(after.body).toEqual({ ...before.body, guid: 'a', ...details });
  expect(after.headers.get('etag')).toBe(before.headers.get('etag'));
  expect(await user.list(`${path}/history`)).toEqual(history);
  expect(await user.source()).toMatchObject({ description: 'Figs', language: 'en' });

  const events = await eventCount();
  feed.body = feed.body.replace('Figs', 'Figs, as of noon');
  await user.refresh();
  expect(await eventCount()).toBe(events);
});

it('sends apps a thumbnail as an image', async () => {
  const thumbnails = ['/a.webp?w=9', '/b'].map((url) => item(url, `<media:thumbnail url="${url}"/>`));
  const app = await readerApp(feedlog, await subscriber(publisher.page(rss(thumbnails.join('')))));
  const types = (await app.stream('')).items.map(({ enclosure }) => enclosure[0]!.type);
  expect(types.sort()).toEqual(['image/jpeg', 'image/webp']);
});

it('answers with the current address of a signed enclosure, and logs none of the renewals', async () => {
  const audio = (pass: string) => `${publisher.origin}/a.mp3?pass=${pass}`;
  const podcast = (pass: string) => rss(item('a', `<enclosure url="${audio(pass)}" type="audio/mpeg"/>`));
  const feed = publisher.page(podcast('first'));
  const user = await subscriber(feed);
  const app = await readerApp(feedlog, user);
  const events = await eventCount();
  for (const pass of ['b', 'c', 'd', 'e', 'first', 'f']) {
    feed.body = podcast(pass);
    await user.refresh();
    const current = [{ enclosures: [{ url: audio(pass) }] }];
    expect(await user.list('/userfeeds')).toMatchObject(current);
    expect((await user.ok('GET', '/changes')).entries).toMatchObject(current);
    expect((await app.stream('')).items).toMatchObject([{ enclosure: [{ href: audio(pass) }] }]);
  }
  expect(await eventCount()).toBe(events);
});

describe('itunes:new-feed-url', () => {
  const elsewhere = Publisher.forTests();
  const announcing = (url: string) => rss(item('a'), `<itunes:new-feed-url>${url}</itunes:new-feed-url>`);

  it('moves a feed at the second poll, and later subscribers of the old address share it', async () => {
    const moved = elsewhere.page(rss(item('b') + item('a')));
    const old = publisher.page(announcing(moved.url));
    old.headers = { etag: '"same"' };
    const user = await subscriber(old);
    expect((await user.source()).url).toBe(old.url);
    expect(await user.refresh()).toEqual({ outcome: 'changed', discovered: 1 });
    const later = await subscriber(old);
    expect([(await user.source()).url, (await later.source()).url]).toEqual([moved.url, moved.url]);
    expect((await later.list('/userfeeds')).map(({ id }) => id)).toEqual(
      (await user.list('/userfeeds')).map(({ id }) => id),
    );
  });

  it.each<[string, (old: Page) => string]>([
    ['a web page', () => '<html><p>For sale'],
    ['another show', () => rss(item('z')).replace('Garden', 'Kitchen')],
    ['a feed that points back', (old) => announcing(old.url)],
  ])('is ignored if it leads to %s', async (_, body) => {
    const old = publisher.page('');
    old.body = announcing(elsewhere.page(body(old)).url);
    const user = await subscriber(old);
    await user.refresh();
    expect(await user.source()).toMatchObject({ url: old.url, error: null, unread: 1 });
  });

  it('takes no password to another host', async () => {
    const moved = elsewhere.page(rss(item('a')));
    const old = publisher.page(announcing(moved.url));
    const user = await subscriber(old, { username: 'ada', password: 'secret' });
    await user.refresh();
    expect([(await user.source()).url, moved.requests]).toEqual([old.url, []]);
  });
});

describe('an imported address of a site that has no https', () => {
  async function importOf(url: string) {
    const user = await feedlog.user();
    await user.ok('POST', '/opml', opml([outline(url)]));
    return until(async () => (await user.list('/source')).find(({ unread, error }) => unread || error));
  }

  it('falls back to http if it had no scheme, for each importer', async () => {
    const { url } = publisher.page(rss(item('a')));
    const row = url.replace('http://', '');
    expect([await importOf(row), await importOf(row)]).toMatchObject(Array(2).fill({ url, error: null }));
  });

  it.each(['https://', 'ada:secret@'])('does not if it began with %s', async (start) => {
    const feed = publisher.page(rss(item('a')));
    expect(await importOf(feed.url.replace('http://', start))).toMatchObject({ unread: 0 });
    expect(feed.requests).toEqual([]);
  });
});
