import { request } from 'playwright-core';
import type { Client } from '../support/client.js';
import { type Feedlog, PASSWORD, type User } from '../support/feedlog.js';
import type { IdentityProvider } from '../support/identity-provider.js';
import { importFile, starredItems } from '../support/imports.js';
import { opml, outline, posts, type Publisher, rss } from '../support/publisher.js';
import { crawled, redirect, Site, urlset } from '../support/site.js';
import { until } from '../support/until.js';

export const READER = { username: 'reader', password: `new ${PASSWORD}` };

/**
 * Brings about one of every event that a request can, and gives the paths whose answers a later version must keep.
 * It ends with no source and no open task, so a server that is started on its log has nothing to fetch.
 */
export async function story(feedlog: Feedlog, publisher: Publisher, provider: IdentityProvider) {
  await retention(feedlog, publisher);
  await unusedFeeds(feedlog, publisher);
  const user = await account(feedlog);
  const paths = [...(await reading(user, publisher)), ...(await scraping(user, publisher))];
  await watchedPage(await feedlog.user('watcher'), publisher);
  await sourceControls(await feedlog.user('tuner'), publisher);
  paths.push(...(await crawling(user)));
  await rules(await feedlog.user('sorter'), publisher);
  await movingIn(await feedlog.user('mover'), publisher, feedlog.operator);
  await erasure(feedlog, publisher);
  await invitation(feedlog);
  await signOn(feedlog, provider);
  await feedlog.operator.ok('POST', '/admin/projections/accounts/retry');
  return ['/user/export', ...paths];
}

async function account(feedlog: Feedlog) {
  const user = await feedlog.user(READER.username);
  await user.ok('POST', '/resetpassword', READER);
  await feedlog.operator.ok('PUT', `/admin/users/${user.id}`, { quotaBytes: 2 ** 30, disabled: true });
  await feedlog.operator.ok('PUT', `/admin/users/${user.id}`, { disabled: false });
  await user.as((await user.ok('POST', '/token', READER)).token).ok('DELETE', '/token');
  await user.ok('POST', '/shares', { name: 'Kept', is_starred: true });
  await user.ok('DELETE', `/shares/${(await user.ok('POST', '/shares', { name: 'Revoked' })).id}`);
  await user.ok('POST', '/apikeys', { name: 'Kept', scope: 'read', expiresAt: '2999-01-01T00:00:00Z' });
  await user.ok('DELETE', `/apikeys/${(await user.ok('POST', '/apikeys', { name: 'Revoked' })).id}`);
  return user;
}

async function signOn(feedlog: Feedlog, provider: IdentityProvider) {
  const { username } = await feedlog.user('linker');
  provider.person = { sub: '1', preferred_username: username };
  const browser = await request.newContext({ baseURL: feedlog.url, extraHTTPHeaders: { 'feedlog-client': 'web' } });
  await browser.post('/session', { data: { username, password: PASSWORD } });
  await browser.get((await (await browser.post('/session/sign-on/link')).json()).url);
  await browser.delete('/session/sign-on/link');
  await browser.dispose();
}

/** It comes first, since a prune concerns every feed. */
async function retention(feedlog: Feedlog, publisher: Publisher) {
  const user = await feedlog.user('collector');
  const prune = () => feedlog.operator.ok('POST', '/admin/prune', { olderThanDays: 0 });
  const star = ({ id }: { id: string }, is_starred = true) => user.send('PUT', `/userfeed/${id}`, { is_starred });
  const withOldEntries = async (count: number, act: (entries: { id: string }[]) => Promise<unknown>) => {
    const feed = publisher.feed(posts(1, count));
    const { id } = await user.ok('POST', '/source', { url: feed.url });
    feed.publish(posts(count, count));
    await user.ok('POST', `/source/${id}/refresh`);
    await act(await user.list(`/feed/${id}?order=oldest`));
    await user.ok('DELETE', `/source/${id}`);
  };

  await withOldEntries(4, async ([first, second]) => {
    await Promise.all([star(first!), star(second!)]);
    await prune();
    await star(second!, false);
    await prune();
  });
  // Only a star that comes between a prune's proposal and its commit vetoes it.
  await until(async () => {
    await withOldEntries(20, async (entries) => {
      const pruning = prune();
      for (const entry of entries) await star(entry);
      await pruning;
    });
    return (await feedlog.operator.list('/admin/events?type=PruneVetoed')).length > 0;
  });
}

async function watchedPage(user: User, publisher: Publisher) {
  const page = publisher.page('<p class="price">$20</p>');
  const { id } = await user.ok('POST', '/source', { url: page.url, kind: 'page', selector: '.price' });
  page.body = '<p class="price">$18</p>';
  await user.ok('POST', `/source/${id}/refresh`);
}

async function sourceControls(user: User, publisher: Publisher) {
  const { id } = await user.ok('POST', '/source', { url: publisher.feed(posts(1, 2)).url, pollMinutes: 30 });
  const url = publisher.feed(posts(2, 3)).url;
  for (const changes of [
    { paused: true },
    { paused: false },
    { url, userAgent: 'Reader/1' },
    { cookie: 'a=1' },
    { paused: true },
  ])
    await user.ok('PUT', `/source/${id}`, changes);
}

async function rules(user: User, publisher: Publisher) {
  const subscribe = (count: number) => user.ok('POST', '/source', { url: publisher.feed(posts(1, count)).url });
  const webhook = publisher.page('');
  webhook.status = 410;
  await user.ok('PUT', '/user/settings', { duplicates: 'read' });
  const { id } = await user.ok('POST', '/rules', { q: 'title:1', actions: { star: true } });
  const pattern = { field: 'title', regex: '2$' };
  await user.ok('PUT', `/rules/${id}`, {
    name: 'Second',
    q: null,
    pattern,
    actions: { label: 'Two', webhook: webhook.url },
  });
  await subscribe(2);
  await until(async () => (await user.ok('GET', `/rules/${id}`)).webhookError);
  await user.ok('DELETE', `/rules/${id}`);
  await user.ok('PUT', '/user/settings', { duplicates: 'keep' });
}

/** An import records its progress only if it lasts, so the feed answers once that has happened. */
async function movingIn(user: User, publisher: Publisher, operator: Client) {
  const feed = publisher.feed(posts(1, 1));
  const progressed = until(async () => (await operator.list('/admin/events?type=ImportProgressed')).length > 0);
  feed.handler = (_, response) => void progressed.then(() => response.end(feed.body));
  for (const file of [opml([outline(feed.url)]), starredItems([{ title: 'Long gone' }])]) await importFile(user, file);
  for (const { id } of await user.list('/source')) await user.ok('DELETE', `/source/${id}`);
}

async function erasure(feedlog: Feedlog, publisher: Publisher) {
  const user = await feedlog.user('leaver');
  await user.ok('POST', '/source', { url: publisher.feed(posts(1, 1)).url });
  await user.ok('DELETE', '/user', { password: PASSWORD });
}

/** Only a subscription that comes between the proposal to close a feed and its closing cancels that. */
async function unusedFeeds(feedlog: Feedlog, publisher: Publisher) {
  const user = await feedlog.user('returner');
  const urls = [1, 2, 3, 4].map(() => publisher.feed(posts(1, 1)).url);
  await until(async () => {
    const pruning = feedlog.operator.ok('POST', '/admin/prune', {});
    for (const url of urls) await user.ok('POST', '/opml', opml([outline(url)]));
    await pruning;
    for (const { id } of await user.list('/source')) await user.ok('DELETE', `/source/${id}`);
    return (await feedlog.operator.list('/admin/events?type=FeedClosingCancelled')).length > 0;
  });
}

/** Of several sign-ups that race for one invitation, a later one cancels an earlier one that has not finished. */
async function invitation({ operator, anonymous }: Feedlog) {
  await until(async () => {
    const { url, code } = await operator.ok('POST', '/admin/invitations');
    const signUp = (n: number) => anonymous.send('POST', url, { username: `guest ${code} ${n}`, password: PASSWORD });
    await Promise.all([1, 2, 3, 4, 5, 6].map(signUp));
    return (await operator.list('/admin/events?type=SignUpCancelled')).length > 0;
  });
}

function article(publisher: Publisher, path?: string) {
  const text = 'The harbour reopened on a bright morning, and the happy crews sailed out to the fishing grounds. ';
  const page = publisher.page(`<html lang="en"><title>Harbour</title><article><p>${text.repeat(6)}</article>`, path);
  page.headers = { 'content-type': 'text/html' };
  return page;
}

async function reading(user: User, publisher: Publisher) {
  const { id: category } = await user.ok('POST', '/category', { name: 'New' });
  await user.ok('PUT', `/category/${category}`, { name: 'News' });
  await user.ok('DELETE', `/category/${(await user.ok('POST', '/category', { name: 'Brief' })).id}`);

  const feed = publisher.feed(posts(1, 2));
  const { id } = await user.ok('POST', '/source', { url: feed.url, category });
  const source = `/source/${id}`;
  await user.ok('PUT', source, { name: 'Mine' });
  const [first, second] = await user.list(`/feed/${id}?order=oldest`);
  const entry = `/userfeed/${first.id}`;
  const mark = (path: string, on: boolean) =>
    user.ok('PUT', path, { is_read: on, is_starred: on, is_bookmarked: on, labels: on ? ['Later'] : [] });
  for (const on of [true, false]) await mark(`/userfeed/${second.id}`, on);
  await mark(entry, true);
  await user.ok('PUT', '/labels/Later', { name: 'To read' });
  await user.ok('POST', `/operations/${(await user.ok('POST', '/userfeeds/read', {})).operation}/undo`);

  const edited = posts(1, 3).map((post) => (post.guid === 'post-1' ? { ...post, content: '<p>Corrected.</p>' } : post));
  const described = rss(edited)
    .replace('<item>', '<language>en</language><item>')
    .replace('<title>Post 2', '<category>Late</category>$&');
  feed.body = described;
  feed.headers = { location: publisher.page(described).url };
  for (const status of [200, 500, 410, 200, 301, 301]) {
    feed.status = status;
    await user.ok('POST', `${source}/refresh`);
  }

  const comment = await user.ok('POST', '/comment', { feed: first.id, message: 'To be erased' });
  await user.ok('POST', '/comment', { feed: first.id, parent: comment.id, message: 'A reply' });
  await user.ok('POST', '/comment', { feed: first.id, parent: comment.id, message: 'A note', private: true });
  await user.ok('DELETE', `/feed/${first.id}/comments/${comment.id}`);

  const processed = (path: string) => until(async () => (await user.ok('GET', path)).processing.status === 'completed');
  article(publisher, '/posts/post-1');
  for (const stages of [[], ['sentimentAnalysis']]) {
    await user.ok('POST', `${entry}/process`, { stages });
    await processed(entry);
  }
  await processed(`/userfeed/${(await user.ok('POST', '/userfeeds', { url: article(publisher).url })).id}`);

  for (const is_starred of [true, false]) {
    const login = { username: 'member', password: 'first' };
    const { id } = await user.ok('POST', '/source', { url: publisher.feed(posts(1, 1)).url, ...login });
    await user.ok('PUT', `/source/${id}`, { ...login, password: 'second' });
    await user.ok('PUT', `/userfeed/${(await user.list(`/feed/${id}`))[0].id}`, { is_starred });
    await user.ok('DELETE', `/source/${id}`);
  }

  // A feed that has been fetched before makes an imported source wait for a fetch of its own.
  const { url } = publisher.feed(posts(1, 1));
  await user.ok('DELETE', `/source/${(await user.ok('POST', '/source', { url })).id}`);
  await user.ok('POST', '/opml', opml([outline(url)]));
  const imported = await until(async () =>
    (await user.list('/source')).find((each) => each.url === url && each.unread),
  );
  await user.ok('DELETE', `/source/${imported.id}`);

  const at = new Date().toISOString();
  await until(() => new Date().toISOString() > at);
  await user.ok('DELETE', source);
  return [`${source}?at=${at}`, `${source}/history`, `${entry}/history`, `/feed/${first.id}`];
}

async function crawling(user: User) {
  const site = await new Site(
    (path, origin) =>
      ({
        '/robots.txt': 'User-agent: *\nDisallow: /private',
        '/sitemap.xml': urlset([`${origin}/listed`]),
        '/': ['/moved', '/private', '/gone'],
        '/moved': redirect('/new'),
        '/new': [],
        '/listed': redirect('/'),
      })[path],
  ).start();
  try {
    const { path } = await crawled(user, site.origin, { exclude: ['^/old'], headers: { cookie: 'a=1' } });
    await user.ok('DELETE', (await crawled(user, site.origin, { limit: 1 })).path);
    return [path, `${path}/tasks`, `${path}/history`];
  } finally {
    site.stop();
  }
}

async function scraping(user: User, publisher: Publisher) {
  const [page, webhook] = [article(publisher), publisher.page('')];
  const scrape = {
    url: page.url,
    render: 'never',
    webhook: webhook.url,
    webhookData: true,
    headers: { cookie: 'a=1' },
  };
  const has = (path: string, type: string) =>
    until(async () => (await user.list(`${path}/history`)).some((event) => event.type === type));

  [page.status, webhook.status] = [404, 410];
  const task = `/scrape/${(await user.ok('POST', '/scrape', scrape, { 'idempotency-key': 'one' })).taskId}`;
  await has(task, 'WebhookFailed');
  [page.status, webhook.status] = [200, 200];
  await user.ok('POST', `${task}/retry`);
  await has(task, 'WebhookDelivered');

  // The publisher stands in for the translator, and knows none of its routes.
  const foreign = { url: page.url, stages: ['translation'], targetLanguage: 'es' };
  await has(`/scrape/${(await user.ok('POST', '/scrape', foreign)).taskId}`, 'ProcessingStageFailed');

  const draft = {
    html: '<h1>A draft</h1><p>With <a href="/next">a link</a>.',
    stages: [],
    rawHtml: true,
    wholePage: true,
  };
  await user.ok('POST', '/scrape', draft, { prefer: 'wait=60' });

  await user.ok('DELETE', `/scrape/${(await user.ok('POST', '/scrape', { url: page.url, stages: [] })).taskId}`);
  return ['/scrape', `${task}/history`];
}
