import { Feedlog, type User } from '../support/feedlog.js';
import { Publisher } from '../support/publisher.js';
import { gated, PARAGRAPHS } from '../support/scraping.js';
import { ended, found, helpersFor, save } from './support.js';

const site = Publisher.forTests();
const feedlog = Feedlog.forTests();
const { post, users, settled } = helpersFor(feedlog, site);

describe('a saved page', () => {
  it("is a bookmarked entry of the user's alone, which fills in and can be searched", async () => {
    const [ann, bob] = (await users(2)) as [User, User];
    const page = gated(site);
    const { status, headers, body: entry } = await ann.send('POST', '/userfeeds', { url: page.url });
    expect([status, headers.get('location')]).toEqual([201, `/userfeed/${entry.id}`]);
    expect(entry).toMatchObject({ url: page.url, source: null, title: null, content: '', is_bookmarked: true });
    expect(entry).toMatchObject({ is_read: false, processing: { status: 'pending' } });
    page.open();
    const filled = await ended(ann, entry);
    expect(filled).toMatchObject({
      title: 'Tidal power comes to town',
      content: expect.stringContaining(PARAGRAPHS[1]!),
    });
    expect(await ann.list('/userfeeds?is_bookmarked=true')).toEqual([filled]);
    expect([await found(ann, 'turbines'), await found(bob, 'turbines')]).toEqual([[entry.id], []]);
    expect([await ann.list('/source'), (await bob.get(`/userfeed/${entry.id}`)).status]).toEqual([[], 404]);
    expect(await save(ann, page)).toEqual(filled);

    const theirs = await save(bob, page, { title: 'For Sunday', stages: ['seoKeywords'] });
    expect(await ended(bob, theirs)).toMatchObject({
      title: 'For Sunday',
      processing: { keywords: expect.any(Array) },
    });
    expect(await ann.ok('GET', `/userfeed/${entry.id}`)).toEqual(filled);
    expect(await found(ann, 'sunday')).toEqual([]);
  });

  it('is searched by the date on which it was saved, as it is listed', async () => {
    const user = await feedlog.user();
    const page = site.page(
      `<meta property="article:published_time" content="2019-05-01T10:00:00Z"><title>Old</title><p>${PARAGRAPHS.join('<p>')}`,
    );
    const entry = await ended(user, await save(user, page));
    expect(entry.publishedAt).toMatch(/^2019/);
    expect([await found(user, 'since:7d'), await found(user, 'before:30d')]).toEqual([[entry.id], []]);
  });

  it('is one entry however many requests save it at once', async () => {
    const user = await feedlog.user();
    const pages = [post(), post()];
    const saved = await Promise.all([...pages, ...pages, ...pages].map((page) => save(user, page)));
    const ids = (await user.list('/userfeeds?is_bookmarked=true')).map(({ id }) => id);
    expect([ids.length, new Set(saved.map(({ id }) => id))]).toEqual([2, new Set(ids)]);
    await settled();
    expect(pages.map(({ requests }) => requests.length)).toEqual([1, 1]);
  });
});
