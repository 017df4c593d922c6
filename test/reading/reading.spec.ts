import { Feedlog, type User } from '../support/feedlog.js';
import { posts, Publisher } from '../support/publisher.js';

const feedlog = Feedlog.forTests();
const publisher = Publisher.forTests();

const titles = async (user: User, path: string) => (await user.list(path)).map(({ title }) => title);
const unread = async (user: User) => (await user.ok('GET', '/unread')).total;

async function reader(count = 3) {
  const user = await feedlog.user();
  const feed = publisher.feed(posts(1, count));
  const source = await user.ok('POST', '/source', { url: feed.url });
  const refresh = () => user.ok('POST', `/source/${source.id}/refresh`);
  return { user, feed, source, refresh, entries: await user.list('/userfeeds') };
}

describe('entries', () => {
  it('have the fields of the contract, with sanitised content and absolute links', async () => {
    const user = await feedlog.user();
    const content = '<p onclick="x()">Héllo <a href="/a">link</a></p><script>x()</script>';
    const feed = publisher.feed([
      { guid: 'a', title: 'Ünï "quoted"', content, date: new Date('2021-02-03T04:05:06Z') },
    ]);
    const source = await user.ok('POST', '/source', { url: feed.url });
    const [entry] = await user.list(`/feed/${source.id}`);
    expect(entry).toEqual({
      id: expect.stringMatching(/^\d{1,15}$/),
      source: source.id,
      title: 'Ünï "quoted"',
      url: `${publisher.origin}/posts/a`,
      author: null,
      content: expect.stringContaining(`href="${publisher.origin}/a"`),
      publishedAt: '2021-02-03T04:05:06.000Z',
      discoveredAt: expect.any(String),
      guid: 'a',
      tags: [],
      commentsUrl: null,
      imageUrl: null,
      enclosures: [],
      processing: null,
      is_read: false,
      is_starred: false,
      is_bookmarked: false,
      labels: [],
      duplicateOf: null,
    });
    expect(entry.content).not.toMatch(/script|onclick/);
    expect(await user.ok('GET', `/userfeed/${entry.id}`)).toEqual(entry);
    expect(await user.list('/userfeeds?content=false')).toEqual([{ ...entry, content: null }]);
  });

  it('are paged across sources in both orders, ties included', async () => {
    const { user } = await reader(5);
    await user.ok('POST', '/source', { url: publisher.feed(posts(3, 7)).url });
    const newest = await user.list('/userfeeds?limit=3');
    expect(newest.map(({ title }) => Number(title.slice(5)))).toEqual([7, 6, 5, 5, 4, 4, 3, 3, 2, 1]);
    expect(await user.list('/userfeeds?limit=4&order=oldest')).toEqual(newest.toReversed());
    expect((await user.ok('GET', '/userfeeds?limit=10')).next).toBeNull();
  });

  it.each(['limit=1001', 'limit=0', 'cursor=junk', 'is_read=maybe', 'order=random'])(
    'refuse %s by name',
    async (query) => {
      const answer = await (await feedlog.user()).get(`/userfeeds?${query}`);
      expect(answer.body).toMatchObject({ status: 400, detail: expect.stringContaining(`${query.split('=')[0]}:`) });
    },
  );

  it('keep their id and flags when the publisher edits them', async () => {
    const { user, feed, refresh, entries } = await reader(1);
    await user.ok('PUT', `/userfeed/${entries[0].id}`, { is_starred: true });
    feed.publish([{ ...posts(1, 1)[0], content: 'Corrected words' }]);
    expect(await refresh()).toEqual({ outcome: 'changed', discovered: 0 });
    expect(await user.list('/userfeeds')).toEqual([
      { ...entries[0], content: expect.stringContaining('Corrected'), is_starred: true },
    ]);
  });

  it('are kept whole when they are too large for one append', async () => {
    const user = await feedlog.user();
    const words = Array.from({ length: 300_000 }, (_, index) => `é😀${index}`).join(' ');
    await user.ok('POST', '/source', { url: publisher.feed([{ guid: 'big', content: `<p>${words}</p>` }]).url });
    expect((await user.list('/userfeeds'))[0].content === `<p>${words}</p>`).toBe(true);
  });
});

describe('flags', () => {
  it('are set one by one, and filter lists and counts', async () => {
    const { user, source, entries } = await reader();
    expect(await user.ok('PUT', `/userfeed/${entries[0].id}`, { is_read: true, is_starred: 'true' })).toEqual({
      ...entries[0],
      is_read: true,
      is_starred: true,
    });
    await user.ok('PUT', `/userfeed/${entries[1].id}`, 'is_bookmarked=true', {
      'content-type': 'application/x-www-form-urlencoded',
    });
    expect(await titles(user, '/userfeeds?is_read=false')).toEqual(['Post 2', 'Post 1']);
    expect(await titles(user, '/userfeeds?is_read=true&is_starred=true')).toEqual(['Post 3']);
    expect(await titles(user, '/userfeeds?is_bookmarked=false&is_starred=false')).toEqual(['Post 1']);
    expect(await user.ok('GET', '/unread')).toEqual({ total: 2, sources: { [source.id]: 2 }, categories: {} });
    expect((await user.send('PUT', `/userfeed/${entries[0].id}`, { isRead: false })).status).toBe(400);
  });

  it('let one of two writes with the same ETag through', async () => {
    const { user, entries } = await reader();
    const path = `/userfeed/${entries[0].id}`;
    const headers = { 'if-match': (await user.get(path)).headers.get('etag')! };
    const answers = await Promise.all([
      user.send('PUT', path, { is_read: true }, headers),
      user.send('PUT', path, { is_starred: true }, headers),
    ]);
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 412]);
    expect((await user.get(path)).headers.get('etag')).toBe(
      answers.find(({ status }) => status === 200)!.headers.get('etag'),
    );
  });

  it('keep an entry after its source is deleted, and for the next subscription', async () => {
    const { user, feed, source, entries } = await reader();
    await user.ok('PUT', `/userfeed/${entries[2].id}`, { is_starred: true, is_read: true });
    await user.ok('DELETE', `/source/${source.id}`);
    expect(await user.list('/userfeeds')).toEqual([]);
    expect(await user.list('/userfeeds?is_starred=true')).toEqual([
      { ...entries[2], source: null, is_starred: true, is_read: true },
    ]);
    expect((await user.get(`/userfeed/${entries[0].id}`)).status).toBe(404);

    await user.ok('PUT', `/userfeed/${entries[2].id}`, { is_starred: false, is_bookmarked: true });
    feed.publish(posts(3, 4));
    await user.ok('POST', '/source', { url: feed.url });
    expect(await titles(user, '/userfeeds')).toEqual(['Post 4', 'Post 3', 'Post 1']);
    expect(await unread(user)).toBe(2);
  });
});

describe('marking in bulk', () => {
  it('takes ids, a source, a category or everything', async () => {
    const { user, source, entries } = await reader();
    const { id: category } = await user.ok('POST', '/category', { name: 'News' });
    await user.ok('POST', '/source', { url: publisher.feed(posts(1, 4)).url, category });
    await user.ok('POST', '/source', { url: publisher.feed(posts(1, 5)).url });
    const mark = async (body: object) => (await user.ok('POST', '/userfeeds/read', body)).marked;
    expect(await mark({ ids: [] })).toBe(0);
    expect(await mark({ ids: [entries[0].id, String(Number(entries[0].id) + 1)] })).toBe(1);
    expect([await mark({ source: source.id }), await mark({ category }), await mark({}), await mark({})]).toEqual([
      2, 4, 5, 0,
    ]);
    expect(await unread(user)).toBe(0);
    expect((await user.send('POST', '/userfeeds/read', { sources: source.id })).status).toBe(400);
  });

  it('spares what arrived, or was subscribed to, after the list that gave asOf', async () => {
    const { user, feed, refresh } = await reader();
    const other = await reader(2);
    const { asOf } = await user.ok('GET', '/userfeeds');
    feed.publish(posts(1, 4));
    await refresh();
    await user.ok('POST', '/source', { url: other.feed.url });
    expect((await user.ok('POST', '/userfeeds/read', { asOf })).marked).toBe(3);
    expect(await titles(user, '/userfeeds?is_read=false')).toEqual(['Post 4', 'Post 2', 'Post 1']);
  });

  it('is undone exactly, and only once', async () => {
    const { user, entries } = await reader();
    await user.ok('PUT', `/userfeed/${entries[1].id}`, { is_read: true });
    const { operation } = await user.ok('POST', '/userfeeds/read', {});
    expect(await user.ok('POST', `/operations/${operation}/undo`)).toEqual({ unmarked: 2 });
    expect(await titles(user, '/userfeeds?is_read=false')).toEqual(['Post 3', 'Post 1']);
    await user.ok('PUT', `/userfeed/${entries[0].id}`, { is_read: true });
    expect(await user.ok('POST', `/operations/${operation}/undo`)).toEqual({ unmarked: 0 });
    expect((await user.send('POST', '/operations/1-nonsense/undo')).status).toBe(404);
  });
});

describe('categories', () => {
  it('hold sources and their counts, and let them go when deleted', async () => {
    const { user, source } = await reader();
    const { id } = await user.ok('POST', '/category', { name: 'News' });
    expect((await user.send('POST', '/category', { name: 'News' })).status).toBe(409);
    expect(await user.ok('PUT', `/source/${source.id}`, { category: id, name: 'Mine' })).toMatchObject({
      category: id,
      name: 'Mine',
    });
    expect(await user.ok('PUT', `/category/${id}`, { name: 'World' })).toEqual({ id, name: 'World', unread: 3 });
    expect(await user.list('/categories')).toEqual([{ id, name: 'World', unread: 3 }]);
    expect(await user.list(`/sources/${id}`)).toMatchObject([{ id: source.id }]);
    expect(await titles(user, `/userfeeds?category=${id}`)).toHaveLength(3);

    await user.ok('DELETE', `/category/${id}`);
    expect(await user.list('/source')).toMatchObject([{ id: source.id, category: null, name: 'Mine' }]);
    expect((await user.get(`/sources/${id}`)).status).toBe(404);
    expect((await user.ok('PUT', `/source/${source.id}`, { name: null })).name).toBe('A feed');
  });
});

describe('comments', () => {
  it('form threads that every subscriber sees, and only their author erases', async () => {
    const { user, feed, entries } = await reader();
    const [entry, other] = [entries[0].id, await feedlog.user()];
    expect((await other.send('POST', '/comment', { feed: entry, message: 'Early' })).status).toBe(404);
    await other.ok('POST', '/source', { url: feed.url });

    const first = await user.ok('POST', '/comment', { feed: entry, message: '<b>First</b>' });
    expect(first).toEqual({
      id: 1,
      private: false,
      feed: entry,
      parent: null,
      author: user.username,
      message: '<b>First</b>',
      createdAt: expect.any(String),
    });
    const reply = await other.ok('POST', '/comment', { feed: entry, message: 'Reply', parent: first.id });
    expect((await other.send('POST', '/comment', { feed: entry, message: 'Lost', parent: 9 })).status).toBe(404);
    expect(await other.list(`/feed/${entry}?limit=1`)).toEqual([first, reply]);

    expect((await other.send('DELETE', `/feed/${entry}/comments/${first.id}`)).status).toBe(404);
    await user.ok('DELETE', `/feed/${entry}/comments/${first.id}`);
    expect(await other.list(`/feed/${entry}`)).toEqual([{ ...first, author: null, message: null }, reply]);
    await other.ok('DELETE', `/feed/${entry}/comments/${reply.id}`);
    expect((await other.list(`/feed/${entry}`)).map(({ id }) => id)).toEqual([first.id]);
  });
});
