// Moves accounts out of a real Miniflux and compares both sides entry by entry, then imports a large file of stars.
import assert from 'node:assert/strict';
import { createHash, randomUUID } from 'node:crypto';
import { chmodSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { Client } from '../support/client.js';
import { corpusDir, corpusHas, readCorpus } from '../support/corpus.js';
import { freePort } from '../support/databases/mongod.js';
import { starredItems } from '../support/imports.js';
import { type Page, posts, Publisher } from '../support/publisher.js';
import { Api } from './race/api.js';
import { FeedlogDriver } from './race/drivers/feedlog.js';
import { hasMiniflux, HOW_TO_GET_MINIFLUX, MinifluxDriver } from './race/drivers/miniflux.js';
import { cpuSeconds } from './race/usage.js';
import { waitFor } from './race/wait.js';

const FEEDS = (process.env.FEEDS ?? '60,400').split(',').filter(Boolean).map(Number);
const STARS = Number(process.env.STARS ?? 20_000);
const PATIENCE_MS = 1_200_000;
const TEXT = '<p>The harbour <b>reopened</b> on a bright morning, &amp; the crews sailed out.</p>'.repeat(24);

interface TheirEntry {
  id: number;
  /** The SHA-256 of the guid, or else of the link. The Google Reader API does not give it, so the import cannot use it. */
  hash: string;
  url: string;
  title: string;
  content: string;
  published_at: string;
  status: string;
  starred: boolean;
  feed: { feed_url: string; title: string; category: { title: string } };
}

const dir = mkdtempSync(join(tmpdir(), 'move-in-'));
chmodSync(dir, 0o755);
const publisher = await new Publisher().start();
const options = { eventstore: undefined, nodeFlags: [], patienceMs: PATIENCE_MS };
const feedlog = new FeedlogDriver(dir, new Api(await freePort()), options, { ICON_HOSTS: 'feed' });
const miniflux = new MinifluxDriver(dir, new Api(await freePort()));
const rows: Record<string, object> = {};

const sha256 = (text: string) => createHash('sha256').update(text).digest('hex');
const oneLine = (text: string) => text.replace(/\s+/g, ' ').trim();
const withoutQuery = (url: string | null) => url?.split('?')[0];
const only = <T>(items: T[]) => (items.length === 1 ? items[0] : undefined);
const words = (html: string) => html.replace(/<[^>]*>|&[#\w]+;|[^\p{L}\p{N}]/gu, '');

async function newUser() {
  const { headers } = await feedlog.createUser(randomUUID());
  return new Client(() => feedlog.api.base, headers.authorization.slice('Bearer '.length));
}

async function timedImport(name: string, user: Client, path: string, body: unknown) {
  const [began, cpu] = [performance.now(), cpuSeconds(feedlog.pids)];
  const { id } = await user.ok('POST', path, body);
  const ask = () => user.ok('GET', `/import/${id}`);
  await waitFor('the import', PATIENCE_MS, async () => /completed|failed/.test((await ask()).status));
  const { error, sources, entries, kept, skipped } = await ask();
  assert.equal(error, null);
  const seconds = Number(((performance.now() - began) / 1000).toFixed(1));
  const used = Number((cpuSeconds(feedlog.pids) - cpu).toFixed(1));
  rows[name] = { sources, entries, kept, skipped: skipped.length, seconds, 'CPU seconds': used };
  return { entries: entries as number, skipped: skipped as { url: string; reason: string }[] };
}

/** Miniflux has seen posts 1 to 60 of each feed. The first ten have left it since. */
function generatedFeeds(count: number) {
  const items = (feed: number, from: number, to: number) =>
    posts(from, to).map((post) => ({
      ...post,
      guid: `${feed}-${post.guid}`,
      title: post.guid.endsWith('0') ? 'Weekly update' : `${post.title}: "tea" & café`,
      content: TEXT + post.guid,
    }));
  const pages = Array.from({ length: count }, (_, feed) => publisher.feed(items(feed, 1, 60), `Feed ${feed}`));
  return { pages, age: () => pages.forEach((page, feed) => page.publish(items(feed, 11, 60), `Feed ${feed}`)) };
}

/** Miniflux fetches a site's icon, so every address but a namespace is moved to the publisher on loopback. */
function realFeeds() {
  const names = readdirSync(join(corpusDir, 'feeds/real')).filter((name) => /^[a-z]+-/.test(name));
  const texts = names.map((name) => readCorpus(`feeds/real/${name}`).toString('latin1'));
  const address =
    /(xmlns(?::\w+)?\s*=\s*["'][^"']*|https:\\?\/\\?\/jsonfeed\.org\\?\/version)|(?:https?:)?\\?\/\\?\/(?=\w)/gi;
  const moved = (text: string) => text.replace(address, (_, kept) => kept ?? `${publisher.origin}/`);
  const pages = texts.flatMap((text) =>
    text.includes('\0') ? [] : publisher.page(Buffer.from(moved(text), 'latin1')),
  );
  return { pages, age: () => undefined };
}

/** A third of the entries stay unread, and a seventh get a star. */
async function minifluxAccount(name: string, pages: Page[]) {
  const account = await miniflux.createUser(name);
  await miniflux.allowApps(account);
  const client = new Client(() => miniflux.api.base);
  const send = (method: string, path: string, body?: object) => client.ok(method, path, body, account.headers);
  const folders = await Promise.all(['News', 'R&D', '日記'].map((title) => send('POST', '/v1/categories', { title })));
  await pLimit(4).map(pages, ({ url }, index) =>
    client.send('POST', '/v1/feeds', { feed_url: url, category_id: folders[index % 3].id }, account.headers),
  );
  const entries = async () => {
    const all: TheirEntry[] = [];
    for (let before = -1; before < all.length;) {
      before = all.length;
      const after = all.at(-1)?.id ?? 0;
      all.push(...(await send('GET', `/v1/entries?order=id&direction=asc&limit=1000&after_entry_id=${after}`)).entries);
    }
    return all;
  };
  const ids = (await entries()).map(({ id }) => id);
  await send('PUT', '/v1/entries', { entry_ids: ids.filter((id) => id % 3), status: 'read' });
  await pLimit(4).map(ids, (id) => id % 7 === 0 && send('PUT', `/v1/entries/${id}/bookmark`));
  return { account, entries: await entries() };
}

/** Counts Miniflux's entries by how Feedlog has them. */
async function compare(user: Client, theirs: TheirEntry[]) {
  const sources = new Map((await user.list('/source?limit=1000')).map((source) => [source.url, source]));
  const folders = new Map((await user.list('/categories')).map(({ id, name }) => [id, name]));
  const listed = await user.list('/userfeeds?limit=1000&content=false');
  const stars = await user.list('/userfeeds?limit=1000&is_starred=true');
  // Some publishers give several items one guid, and then the title tells them apart.
  const keysOf = ({ source, url, guid, title }: Record<string, string>) =>
    [url, guid].flatMap((id) => ['', oneLine(title ?? '')].map((name) => source + sha256(id ?? '') + name));
  const ours = new Map(listed.flatMap((it) => keysOf(it).map((key) => [key, it])));
  const kept = new Map(stars.filter(({ source }) => !source).map((it) => [it.url + it.title, it]));
  const counts: Record<string, number> = {};
  for (const entry of theirs) {
    const source = sources.get(entry.feed.feed_url);
    assert.deepEqual(
      [source.name, folders.get(source.category)],
      [oneLine(entry.feed.title), entry.feed.category.title],
    );
    // Feedlog takes tracking parameters out of a link, so its hash may differ.
    const byLink = () =>
      listed.filter((it) => it.source === source.id && withoutQuery(it.url) === withoutQuery(entry.url));
    const key = source.id + entry.hash;
    const offered = ours.get(key + oneLine(entry.title)) ?? ours.get(key) ?? only(byLink());
    const copy = kept.get(entry.url + entry.title);
    const found = offered ?? copy;
    const hasMarks = found?.is_read === (entry.status === 'read') && found.is_starred === entry.starred;
    const hasText =
      offered ??
      (copy &&
        words(copy.content) === words(entry.content) &&
        Math.abs(Date.parse(copy.publishedAt) - Date.parse(entry.published_at)) < 1000);
    let outcome = offered ? 'same marks' : 'kept, with marks, text and date';
    if (!found && !entry.starred) outcome = 'not found, no star';
    else if (!hasMarks || !hasText) {
      outcome = 'DIFFERENT';
      console.log(
        'Differs:',
        { ...entry, content: undefined, feed: source.url },
        found && { ...found, content: undefined },
      );
    }
    counts[outcome] = (counts[outcome] ?? 0) + 1;
  }
  return { ...counts, 'stars there': theirs.filter(({ starred }) => starred).length, 'stars here': stars.length };
}

async function move(name: string, { pages, age }: { pages: Page[]; age: () => void }) {
  const { account, entries } = await minifluxAccount(name, pages);
  age();
  const user = await newUser();
  const login = { url: miniflux.api.base, username: account.username, password: account.password };
  const { entries: imported, skipped } = await timedImport(name, user, '/import', login);
  const compared = await compare(user, entries);
  const reported = skipped.reduce((sum, { reason }) => sum + Number(/^(\d+) entr/.exec(reason)?.[1] ?? 0), 0);
  console.log(name, { 'in Miniflux': entries.length, ...compared, 'reported as left out': reported });
  if ('DIFFERENT' in compared) process.exitCode = 1;
  // An entry that the import never saw may have the right marks by chance. Real feeds repeat items, which count once here.
  if (name !== 'real') assert.equal(imported + reported, entries.length);
  await timedImport(`${name}, again`, user, '/import', login);
  assert.deepEqual(await compare(user, entries), compared);
}

/** What Miniflux lets through its rules must be what stays unread here, after an import of its OPML. */
async function moveRules() {
  const settings = [
    { blocklist_rules: '(?i)WEEKLY|post-1\\d' },
    { keeplist_rules: '"tea" &' },
    { block_filter_entry_rules: 'EntryTitle=^Post 2\nEntryContent=post-3\\d$', keeplist_rules: '5' },
    { keep_filter_entry_rules: 'EntryURL=7$\r\nEntryTitle=Weekly', keeplist_rules: 'Post 1' },
    { user_agent: 'Mine/1', rewrite_rules: 'nl2br', ignore_http_cache: true },
  ];
  const account = await miniflux.createUser('rules');
  const send = (path: string, body?: object) => miniflux.api.text(account, { method: body && 'POST', path, body });
  for (const [index, { url }] of generatedFeeds(settings.length).pages.entries())
    await send('/v1/feeds', { feed_url: url, ...settings[index] });
  const user = await newUser();
  const { skipped } = await timedImport("Miniflux's OPML", user, '/import/file', await send('/v1/export'));
  const theirs: TheirEntry[] = JSON.parse(await send('/v1/entries?limit=1000')).entries;
  const links = (entries: { url: string }[]) => entries.map(({ url }) => url).sort();
  assert.deepEqual(links(await user.list('/userfeeds?is_read=false')), links(theirs));
  console.log(`The same ${theirs.length} entries pass the rules on both sides. Reported:`, skipped);
}

try {
  await feedlog.start();
  if (hasMiniflux) {
    console.log(await miniflux.start());
    for (const count of FEEDS) await move(`generated-${count}`, generatedFeeds(count));
    await moveRules();
    if (corpusHas('feeds/real')) await move('real', realFeeds());
  } else console.log(HOW_TO_GET_MINIFLUX);
  const items = posts(1, STARS).map(({ guid, title, date }) => ({
    title,
    published: date!.getTime() / 1000,
    alternate: [{ href: `${publisher.origin}/${guid}` }],
    content: { content: TEXT + guid },
  }));
  if (STARS > 0) await timedImport('a file of stars', await newUser(), '/import/file', starredItems(items));
  console.table(rows);
} finally {
  await Promise.all([feedlog.stop(), miniflux.stop()]);
  publisher.stop();
  rmSync(dir, { recursive: true, force: true });
}
