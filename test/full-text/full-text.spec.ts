import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Feedlog, PASSWORD, type User } from '../support/feedlog.js';
import { mongoText } from '../support/mongo.js';
import { Publisher } from '../support/publisher.js';
import { readerApp } from '../support/clients/reader-app.js';
import { article, gated, PARAGRAPHS, receiver, SPANISH } from '../support/scraping.js';
import { until } from '../support/until.js';
import { ended, entryOf, found, helpersFor, refresh, save } from './support.js';

const TRANSLATED = 'A wonderful house with happy neighbours.';
const ALL_STAGES = ['sentimentAnalysis', 'seoKeywords', 'translation'];

const site = Publisher.forTests();
const settings = { TRANSLATION_PROVIDER: 'libretranslate', TRANSLATION_URL: '' };
beforeAll(() => {
  settings.TRANSLATION_URL = site.origin;
  receiver(site.page(JSON.stringify({ translatedText: TRANSLATED }), '/translate'));
});
const feedlog = Feedlog.forTests(settings);
const { post, users, settled } = helpersFor(feedlog, site);

describe('a source that asks', () => {
  it('gets each entry scraped once for all who ask, with the stages of each', async () => {
    const [ann, bob] = (await users(2)) as [User, User];
    const [first, second] = [post('zebra'), post('', SPANISH)];
    const feed = site.feed([first]);
    const source = await ann.ok('POST', '/source', { url: feed.url, fullText: true });
    expect(source).toMatchObject({ fullText: true, stages: [] });
    const entry = await ended(ann, await entryOf(ann, first));
    expect(entry.content).toContain('A teaser.');
    expect(entry.processing).toEqual({
      status: 'completed',
      error: null,
      fullText: expect.stringContaining(`<p>${PARAGRAPHS[0]}</p>`),
      keywords: null,
      sentiment: null,
      translation: null,
    });
    expect([await found(ann, 'zebra+teaser'), await found(bob, 'zebra')]).toEqual([[entry.id], []]);

    const theirs = await bob.ok('POST', '/source', { url: feed.url, stages: ALL_STAGES });
    expect(theirs).toMatchObject({ fullText: true, stages: ALL_STAGES });
    feed.publish([second, first]);
    await refresh(ann, source);
    const { id, processing } = await ended(bob, await entryOf(bob, second));
    expect(processing).toMatchObject({
      status: 'completed',
      fullText: expect.stringContaining('La casa nueva'),
      sentiment: { label: 'positive' },
      translation: { sourceLanguage: 'es', targetLanguage: 'en', text: expect.stringContaining(TRANSLATED) },
    });
    expect(processing.keywords[0]).toEqual({ phrase: expect.any(String), score: expect.any(Number) });
    await until(async () => (await entryOf(bob, first)).processing.keywords);
    expect([first.requests.length, second.requests.length]).toEqual([1, 1]);

    const [brief] = await ann.list('/userfeeds?content=false');
    expect(brief).toMatchObject({
      id,
      content: null,
      processing: { ...processing, fullText: null, translation: null },
    });
  });

  it('has entries scraped only from when it is turned on until it is turned off or removed', async () => {
    const [user, other] = (await users(2)) as [User, User];
    const items = [post()];
    const feed = site.feed(items);
    const source = await user.ok('POST', '/source', { url: feed.url });
    const watcher = await other.ok('POST', '/source', { url: feed.url });
    const path = `/source/${source.id}`;
    const steps = [
      { stages: ['seoKeywords'] },
      { name: 'Renamed' },
      { fullText: false },
      { fullText: true },
      undefined,
    ];
    for (const body of steps) {
      await user.ok(body ? 'PUT' : 'DELETE', path, body);
      items.unshift(post());
      feed.publish(items);
      await refresh(other, watcher);
    }
    await settled();
    expect(items.toReversed().map(({ requests }) => requests.length)).toEqual([0, 1, 1, 0, 1, 0]);
    const shown = (await other.list('/userfeeds?order=oldest')).map(({ processing: p }) => p && Boolean(p.keywords));
    expect(shown).toEqual([null, true, true, null, false, null]);
  });

  it('keeps the full text searchable when the publisher edits the entry', async () => {
    const user = await feedlog.user();
    const item = post('quagga');
    const feed = site.feed([item]);
    const source = await user.ok('POST', '/source', { url: feed.url, fullText: true });
    const { id, processing } = await ended(user, await entryOf(user, item));
    await found(user, 'quagga');
    feed.publish([{ guid: item.guid, content: 'Corrected.' }]);
    await refresh(user, source);
    expect([await found(user, 'quagga+corrected'), await found(user, 'teaser')]).toEqual([[id], []]);
    expect((await user.ok('GET', `/userfeed/${id}`)).processing).toEqual(processing);
  });

  it('gives its own app the full text, and shows nobody else who asked', async () => {
    const [ann, bob] = (await users(2)) as [User, User];
    const item = post('okapi');
    const { url } = site.feed([item]);
    const theirs = await bob.ok('POST', '/source', { url });
    const source = await ann.ok('POST', '/source', { url, fullText: true });
    const { id } = await ended(ann, await ann.ok('POST', `/userfeed/${(await entryOf(ann, item)).id}/process`, {}));
    const inApp = async (user: User) => (await (await readerApp(feedlog, user)).stream('')).items[0]!.summary.content;
    expect([await inApp(ann), await inApp(bob)]).toEqual([expect.stringContaining('okapi'), 'A teaser.']);

    expect(await bob.ok('GET', `/source/${theirs.id}`)).toMatchObject({ fullText: false, stages: [] });
    const histories = [await bob.list(`/source/${theirs.id}/history`), await bob.list(`/userfeed/${id}/history`)];
    expect(JSON.stringify(histories)).not.toContain('Process');
    expect([await ann.list('/scrape'), (await ann.get(`/scrape/entry-${id}`)).status]).toEqual([[], 404]);
    for (const stream of [`feed-${id.slice(0, -7)}`, `task-entry-${id}`]) {
      const events = JSON.stringify(await feedlog.operator.list(`/admin/events?stream=${stream}`));
      expect(events).toContain('okapi');
      expect(events).not.toMatch(new RegExp(`${ann.id}|${source.id}`));
    }
  });
});

describe('an entry on demand', () => {
  it('is pending at once, reaches a syncing client, and is redone only after a failure', async () => {
    const [user, stranger] = (await users(2)) as [User, User];
    const item = Object.assign(post(), { status: 404 });
    await user.ok('POST', '/source', { url: site.feed([item]).url });
    const entry = await entryOf(user, item);
    const path = `/userfeed/${entry.id}/process`;
    expect([entry.processing, (await stranger.send('POST', path)).status]).toEqual([null, 404]);

    expect((await user.send('POST', path)).status).toBe(202);
    const failed = await ended(user, entry);
    expect(failed.processing).toMatchObject({ status: 'failed', error: { stage: 'scrape' }, fullText: null });
    const { cursor } = await user.ok('GET', '/changes');

    item.status = 200;
    const again = await user.ok('POST', path, { stages: ['seoKeywords'] });
    expect(again.processing).toMatchObject({ status: 'pending', error: null });
    const done = await ended(user, entry);
    expect(done.processing).toMatchObject({ status: 'completed', sentiment: { label: 'positive' } });
    expect(done.processing.keywords[0].phrase).toContain('tidal power');
    expect((await user.get(`/changes?cursor=${cursor}`)).text).toContain(PARAGRAPHS[0]);
    expect(await user.ok('POST', path)).toEqual(done);
    expect(item.requests).toHaveLength(2);
  });

  it('fails with the cause when it has no page, or one that it cannot hold', async () => {
    const user = await feedlog.user();
    const huge = site.page(article(Array(2100).fill(PARAGRAPHS[0]!.replace('town', 'x'.repeat(900)))));
    const links = ['', `<link>${huge.url}</link>`];
    const items = links.map(
      (link, n) => `<item><guid isPermaLink="false">${n}</guid><title>${n}</title>${link}</item>`,
    );
    await user.ok('POST', '/source', {
      url: site.page(`<rss><channel>${items.join('')}</channel></rss>`).url,
      fullText: true,
    });
    const entries = (await user.list('/userfeeds')).sort((a, b) => a.title - b.title);
    const codes = await Promise.all(entries.map(async (entry) => (await ended(user, entry)).processing.error.code));
    expect(codes).toEqual(['invalid_url', 'too_large']);
    expect((await user.send('POST', `/userfeed/${entries[0].id}/process`)).status).toBe(422);
  });
});

it('names the field that is wrong, and lists its routes in OpenAPI', async () => {
  const user = await feedlog.user();
  const { url } = site.feed([]);
  for (const [path, body, field] of [
    ['/userfeeds', {}, 'url'],
    ['/userfeeds', { url: 'file:///page' }, 'url'],
    ['/userfeeds', { url: url.replace('//', '//me:secret@') }, 'url'],
    ['/userfeeds', { url, stages: ['poetry'] }, 'stages'],
    ['/source', { url, fullText: false, stages: ['translation'] }, 'stages'],
  ] as const) {
    expect((await user.send('POST', path, body)).body).toMatchObject({
      status: 400,
      detail: expect.stringContaining(field),
    });
  }
  const { paths } = await user.ok('GET', '/openapi.json');
  for (const path of ['/userfeeds', '/userfeed/{entryId}/process'])
    expect(JSON.stringify(paths[path].post.requestBody)).toContain('stages');
  expect(paths['/userfeeds'].get.parameters).toContainEqual(expect.objectContaining({ name: 'q' }));
});

it('erases what was scraped for a private feed, for saved pages that were let go, and for an account', async () => {
  const [ann, bob] = (await users(2)) as [User, User];
  const [secret, dropped, kept, shared] = ['privateword', 'droppedword', 'savedword', 'sharedword'].map((word) =>
    post(word),
  );
  const source = await ann.ok('POST', '/source', {
    url: site.feed([secret!]).url,
    username: 'a',
    password: 'b',
    fullText: true,
  });
  await ended(ann, await entryOf(ann, secret!));
  expect(secret!.requests[0]).not.toHaveProperty('authorization');
  const { id } = await ended(ann, await save(ann, dropped!));
  await ended(bob, await save(bob, kept!));
  const feed = site.feed([]);
  await bob.ok('POST', '/source', { url: feed.url, fullText: true });
  const watcher = await ann.ok('POST', '/source', { url: feed.url });
  const traces = async () =>
    new Set(((await feedlog.logText()) + (await mongoText(feedlog))).match(/(private|dropped|saved)word/g));
  expect((await traces()).size).toBe(3);

  await ann.ok('DELETE', `/source/${source.id}`);
  await ann.ok('PUT', `/userfeed/${id}`, { is_bookmarked: false });
  await bob.ok('DELETE', '/user', { password: PASSWORD });
  await until(async () => (await settled()) && (await traces()).size === 0);

  feed.publish([shared!]);
  await refresh(ann, watcher);
  expect((await ended(ann, await save(ann, post('anew')))).content).toContain('anew');
  await settled();
  expect(shared!.requests).toEqual([]);
});

it('finishes what was under way, and fetches nothing again when all but the log is lost [slow]', async () => {
  const user = await feedlog.user();
  const [before, asked, after] = [post(), post('tapir'), post()];
  const feed = site.feed([before]);
  const source = await user.ok('POST', '/source', { url: feed.url });
  await user.ok('PUT', `/source/${source.id}`, { fullText: true });
  feed.publish([asked, before]);
  await refresh(user, source);
  await user.ok('PUT', `/source/${source.id}`, { stages: ['seoKeywords'] });
  await ended(user, await entryOf(user, asked));
  const entries = await user.list('/userfeeds');
  const slow = gated(site);
  const saved = await save(user, slow);
  await until(() => slow.waiting.size > 0);
  const requests = (await feedlog.operator.list('/admin/events?type=ScrapeRequested')).length;

  await feedlog.stop();
  slow.open();
  for (const name of readdirSync(feedlog.dataDir).filter((each) => !['log', 'operator.token'].includes(each)))
    rmSync(join(feedlog.dataDir, name), { recursive: true });
  await feedlog.start();
  expect((await ended(user, saved)).content).toContain(PARAGRAPHS[0]);
  await settled();
  expect(await user.list('/userfeeds')).toEqual(entries);
  expect(await found(user, 'tapir')).toEqual([entries[0].id]);
  expect(await feedlog.operator.list('/admin/events?type=ScrapeRequested')).toHaveLength(requests);

  feed.publish([after, asked, before]);
  await refresh(user, source);
  expect((await ended(user, await entryOf(user, after))).processing.keywords).not.toBeNull();
  expect([before, asked, after].map((page) => page.requests.length)).toEqual([0, 1, 1]);
});
