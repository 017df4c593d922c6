import { Feedlog, PASSWORD } from '../support/feedlog.js';
import { posts, Publisher } from '../support/publisher.js';
import { article, ended } from '../support/scraping.js';

// As a newcomer has it: the rate limits are on, and nobody uses the operator's token.
const feedlog = Feedlog.forTests({ RATE_LIMIT: 'on', REGISTRATION: '' });
const site = Publisher.forTests();

it('reads a feed, takes comments and scrapes a page, and has it all after a stop, a kill and a fresh start', async () => {
  const credentials = { username: 'newcomer', password: PASSWORD };
  await feedlog.anonymous.ok('POST', '/user', credentials);
  const user = feedlog.anonymous.as((await feedlog.anonymous.ok('POST', '/token', credentials)).token);

  const feed = site.feed(posts(1, 3), 'The news');
  const category = await user.ok('POST', '/category', { name: 'Daily' });
  const source = await user.ok('POST', '/source', { url: feed.url, category: category.id });
  feed.publish(posts(2, 4), 'The news');
  expect(await user.ok('POST', `/source/${source.id}/refresh`)).toEqual({ outcome: 'changed', discovered: 1 });
  const [newest] = await user.list('/userfeeds?is_read=false');
  await user.ok('PUT', `/userfeed/${newest.id}`, { is_read: true, is_starred: true });
  const first = await user.ok('POST', '/comment', { feed: newest.id, message: 'Worth a read' });
  await user.ok('POST', '/comment', { feed: newest.id, message: 'Twice', parent: first.id });

  const page = site.page(article());
  page.headers = { 'content-type': 'text/html' };
  const task = `/scrape/${(await user.ok('POST', '/scrape', { url: page.url })).taskId}`;
  await ended(user, task);

  const look = async () => ({
    unread: await user.ok('GET', '/unread'),
    entries: await user.list('/userfeeds'),
    found: await user.list('/userfeeds?q="post 4"'),
    comments: await user.list(`/feed/${newest.id}`),
    status: (await user.ok('GET', task)).status,
    content: await user.ok('GET', `${task}/results/content`),
    keywords: await user.ok('GET', `${task}/results/seoKeywords`),
    sentiment: await user.ok('GET', `${task}/results/sentimentAnalysis`),
    history: await user.list(`${task}/history`),
  });
  const before = await look();
  expect(before).toMatchObject({
    unread: { total: 3, sources: { [source.id]: 3 }, categories: { [category.id]: 3 } },
    entries: [{ title: 'Post 4', is_read: true, is_starred: true }, { is_read: false }, {}, { title: 'Post 1' }],
    found: [{ id: newest.id }],
    comments: [{ author: 'newcomer', message: 'Worth a read' }, { parent: first.id }],
    status: 'completed',
    content: { title: 'Tidal power comes to town' },
    sentiment: { label: 'positive' },
  });

  await feedlog.restart();
  expect(await look()).toEqual(before);
  await feedlog.stop('SIGKILL');
  await feedlog.start();
  expect(await look()).toEqual(before);
  await feedlog.stop();
  await feedlog.start('--afresh');
  expect(await look()).toEqual(before);
  expect(page.requests).toHaveLength(1);
}, 120_000);
