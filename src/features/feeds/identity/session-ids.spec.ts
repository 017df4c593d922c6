import { rss, StoredFeed } from '../../../../test/support/stored-feed.js';

interface Post {
  title: string;
  text?: string;
  day?: number;
  guid?: string;
}

const POSTS: Post[] = ['Figs', 'Beans', 'Cress'].map((title) => ({ title, text: `How to grow ${title}.` }));
const dated = (posts: Post[]) => posts.map((post, index) => ({ ...post, day: index + 1 }));

/** The number of entries after these polls, each of which gives every link a new session id. */
async function countAfter(...polls: Post[][]) {
  const feed = new StoredFeed();
  for (const [poll, posts] of polls.entries()) {
    const items = posts.map(
      ({ title, text = '', day, guid = '' }, index) =>
        `<item><guid>${guid}</guid><title>${title}</title><link>https://site.test/${index}?s=${poll}</link>
        <description>${text}</description><pubDate>${day ? `2024-03-${10 + day}T09:00:00Z` : ''}</pubDate></item>`,
    );
    await feed.poll(rss(items.join('')));
  }
  return feed.entries.length;
}

describe('with a session id in each link', () => {
  it.each<[string, (poll: number) => Post[]]>([
    ['no dates', () => POSTS],
    ['dates', () => dated(POSTS)],
    ['no texts', () => POSTS.map(({ title }) => ({ title }))],
    ['one title', () => POSTS.map((post) => ({ ...post, title: 'Notice' }))],
    ['one title and dates', () => dated(POSTS).map((post) => ({ ...post, title: 'Notice' }))],
    ['the time of the fetch as their date', (poll) => POSTS.map((post) => ({ ...post, day: poll }))],
    ['the session id in their guids', (poll) => POSTS.map((post) => ({ ...post, guid: `${post.title}-${poll}` }))],
    ['dates and changing texts', (poll) => dated(POSTS).map((post) => ({ ...post, text: 'a'.repeat(poll) }))],
  ])('posts with %s are stored once', async (_, posts) => {
    expect(await countAfter(...[1, 2, 3, 4].map(posts))).toBe(3);
  });

  it.each<[string, Post[], (poll: number) => Post]>([
    ['text', POSTS, (poll) => ({ title: 'Weather', text: `${poll} degrees.` })],
    ['date', dated(POSTS), (poll) => ({ title: 'Weather', text: 'Rain.', day: 5 + poll })],
  ])('posts that share a title and differ in their %s stay apart', async (_, others, weather) => {
    expect(await countAfter(...[1, 2, 3].map((poll) => [weather(poll), ...others]))).toBe(6);
  });

  it('a feed that repeats its posts on new dates keeps them all', async () => {
    const polls = [0, 3].map((days) => dated(POSTS).map((post) => ({ ...post, day: post.day + days })));
    expect(await countAfter(...polls)).toBe(6);
  });
});

it('takes an undated post that is repeated at a new link for a new one, if the other links stay', async () => {
  const item = (title: string, path: string) =>
    `<item><title>${title}</title><link>https://site.test/${path}</link><description>Talk.</description></item>`;
  const feed = new StoredFeed();
  for (const week of ['1', '2']) await feed.poll(rss(item('Open thread', week) + item('Figs', 'figs')));
  expect(feed.entries).toHaveLength(3);
});
