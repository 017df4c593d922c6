import type { Feedlog } from './feedlog.js';
import { importFile, starredItems } from './imports.js';
import { posts, type Publisher } from './publisher.js';
import { article, ended, PARAGRAPHS, scraped } from './scraping.js';
import { crawl } from './site.js';
import { until } from './until.js';

export const IDEMPOTENCY_KEY = 'the-first-key';

/** A new user with one of everything. All that only this user may read holds `word`. */
export async function fullAccount(feedlog: Feedlog, publisher: Publisher, word: string) {
  const user = await feedlog.user();
  const items = posts(1, 3).map((post) => ({ ...post, title: `${post.title} ${word}` }));
  const feed = publisher.page('', `/${word}.xml`);
  feed.publish(items, word);
  const page = publisher.page(article(PARAGRAPHS, { title: word }), `/${word}.html`);
  const lockedFeed = publisher.page('');
  const login = { username: 'reader', password: `${word}-password` };
  const authorization = `Basic ${btoa(`${login.username}:${login.password}`)}`;
  lockedFeed.handler = ({ headers }, response) =>
    headers.authorization === authorization ? response.end(feed.body) : response.writeHead(401).end();

  // Categories are numbered for each user, so these make room for another user's.
  await Promise.all([1, 2, 3, 4, 5].map((n) => user.ok('POST', '/category', { name: `${word} ${n}` })));
  const category = await user.ok('POST', '/category', { name: 'Folder' });
  const source = await user.ok('POST', '/source', { url: feed.url, name: word, category: category.id });
  const locked = await user.ok('POST', '/source', { url: lockedFeed.url, ...login });
  const [entry, lockedEntry] = await Promise.all(
    [source, locked].map(async ({ id }) => (await user.list(`/feed/${id}`))[0].id as string),
  );
  const savedPage = publisher.page(article());
  const saved = await user.ok('POST', '/userfeeds', { url: savedPage.url, title: word });
  const entries = [entry!, lockedEntry!, saved.id as string];
  const comments = await Promise.all(entries.map((feed) => user.ok('POST', '/comment', { feed, message: word })));
  await user.ok('POST', '/comment', { feed: entry, message: word, private: true });
  await user.ok('PUT', `/userfeed/${entry}`, { is_starred: true, labels: [word] });
  const { operation } = await user.ok('POST', '/userfeeds/read', { ids: [lockedEntry] });
  const key = await user.ok('POST', '/apikeys', { name: word });
  const share = await user.ok('POST', '/shares', { name: word, is_starred: true });
  const rule = await user.ok('POST', '/rules', {
    name: word,
    pattern: { field: 'title', regex: `^${word}$` },
    actions: { label: word, webhook: `${publisher.origin}/${word}-hook` },
  });
  const imported = await importFile(user, starredItems([{ title: `Imported ${word}` }]));
  const { secret } = await user.ok('GET', '/scrape/webhook-secret');

  const headers = { 'idempotency-key': IDEMPOTENCY_KEY };
  const { taskId } = await user.ok('POST', '/scrape', { url: page.url, stages: ['sentimentAnalysis'] }, headers);
  const failed = await scraped(user, `${page.url}.gone`, { stages: [] });
  await ended(user, `/scrape/${taskId}`);
  await until(async () => (await user.ok('GET', `/userfeed/${saved.id}`)).processing?.status === 'completed');
  const crawlPath = await crawl(user, page.url, { delaySeconds: 60, headers: { cookie: word } });
  await until(async () => (await user.ok('GET', crawlPath)).completed === 1);
  const { crawlId } = await user.ok('POST', `${crawlPath}/cancel`);

  return {
    user,
    urls: { feed: feed.url, page: page.url, lockedFeed: lockedFeed.url, savedPage: savedPage.url },
    category: category.id as number,
    label: `user/-/label/${category.name}`,
    /** The label on the first of `entries`. */
    entryLabel: word,
    sources: [source.id, locked.id] as string[],
    entries,
    /** One on each of `entries`. */
    comments: comments.map(({ id }) => id as number),
    operation: operation as string,
    key: key as { id: string; token: string },
    secret: secret as string,
    rule: rule.id as string,
    importId: imported.id as string,
    share: { id: share.id as string, key: new URL(share.url).searchParams.get('key')! },
    /** Cancelled after its first page. */
    crawlId: crawlId as string,
    /** A completed one, and a failed one. */
    tasks: [taskId, failed.taskId] as string[],
  };
}

export type FullAccount = Awaited<ReturnType<typeof fullAccount>>;

/** The key of an icon, which a user of its own subscribes to. */
export async function iconKey(feedlog: Feedlog, publisher: Publisher): Promise<string> {
  const icon = publisher.page('GIF89a');
  const { url } = publisher.page(`<rss><channel><image><url>${icon.url}</url></image></channel></rss>`);
  const { iconUrl } = await (await feedlog.user()).ok('POST', '/source', { url });
  return iconUrl.split('/').at(-1);
}
