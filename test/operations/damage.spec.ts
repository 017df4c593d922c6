import { readdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { Feedlog } from '../support/feedlog.js';
import { afterTest } from '../support/databases/logs.js';
import { posts, Publisher } from '../support/publisher.js';
import { until } from '../support/until.js';

const ENTRIES = 200;
const publisher = Publisher.forTests();

/** A stopped server on the embedded log, whose user has a feed of long entries and has starred the newest. */
async function stoppedServer() {
  const feedlog = new Feedlog({ EVENTSTORE_URL: '' });
  afterTest(() => feedlog.destroy());
  const user = await (await feedlog.start()).user();
  const words = (post: number) => Array.from({ length: 900 }, (_, word) => `w${post}x${word}`).join(' ');
  const feed = publisher.feed(posts(1, ENTRIES).map((post, index) => ({ ...post, content: `tide ${words(index)}` })));
  const source = await user.ok('POST', '/source', { url: feed.url });
  const entries = await user.list('/userfeeds?q=tide');
  await user.ok('PUT', `/userfeed/${entries[0].id}`, { is_starred: true });
  await until(async () => (await feedlog.operator.list('/admin/projections')).every(({ lag }) => lag === 0));
  await feedlog.stop();
  return { feedlog, user, source, ids: entries.map(({ id }) => id) };
}

function zero(file: string, from: number, bytes: number) {
  writeFileSync(file, readFileSync(file).fill(0, from, from + bytes));
}

function middleOf(file: string, blockBytes: number) {
  return Math.floor(statSync(file).size / 2 / blockBytes) * blockBytes;
}

const errorsOf = ({ output }: Feedlog) => output.split('\n').filter((line) => line.includes('"level":"error"'));

it('reports a damaged search index, and builds it again [slow]', async () => {
  const { feedlog, user, ids } = await stoppedServer();
  const file = join(feedlog.dataDir, 'search', '1.sqlite');
  zero(file, middleOf(file, 4096), 4096);
  await feedlog.start();

  const found = await until(async () => {
    const { status, body } = await user.get('/userfeeds?q=w*&limit=1000&content=false');
    expect([200, 503]).toContain(status);
    return body.items;
  });
  expect(found.map(({ id }) => id)).toEqual(ids);
  expect(errorsOf(feedlog)).toEqual([expect.stringContaining('The search index is damaged')]);
});

it('reports a damaged MongoDB collection without its content, and builds the read models again [slow]', async () => {
  const { feedlog, user, ids } = await stoppedServer();
  const folder = join(feedlog.dataDir, 'mongo');
  const [largest] = readdirSync(folder)
    .filter((name) => name.startsWith('collection'))
    .map((name) => join(folder, name))
    .sort((a, b) => statSync(b).size - statSync(a).size);
  zero(largest!, middleOf(largest!, 4096), 4096);
  await feedlog.start();

  // The server stops listening for a moment.
  const page = await until(async () => (await user.get('/userfeeds?limit=1000').catch(() => undefined))?.body.items);
  expect(page.map(({ id }) => id)).toEqual(ids);
  expect(page[0].is_starred).toBe(true);
  expect(errorsOf(feedlog)).toEqual([expect.stringContaining("MongoDB's files are damaged")]);
  expect(feedlog.output).not.toContain('corrupt_dump');
}, 120_000);

it('names a damaged log as the cause, and saves what can be read of it [slow]', async () => {
  const { feedlog, user, source } = await stoppedServer();
  const folder = join(feedlog.dataDir, 'log');
  zero(join(folder, 'events.sqlite'), middleOf(join(folder, 'events.sqlite'), 16384), 16384);

  await feedlog.listen('--afresh');
  await until(async () => /event log is damaged/.test((await feedlog.anonymous.get('/health/ready')).text));
  expect(errorsOf(feedlog)).toEqual([expect.stringContaining('feedlog log export --salvage')]);
  await feedlog.stop();
  expect(await feedlog.command('log', 'export', 'saved.gz')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('--salvage'),
  });

  const database = new Database(join(folder, 'events.sqlite'));
  const pageBytes = database.pragma('page_size', { simple: true });
  const page = database.prepare("SELECT rootpage FROM sqlite_schema WHERE name = 'sqlite_sequence'").pluck().get();
  database.exec("UPDATE events SET id = 'damaged' WHERE position = 2").close();
  zero(join(folder, 'events.sqlite'), (page - 1) * pageBytes, pageBytes);
  const salvage = await feedlog.command('log', 'export', '--salvage', 'saved.gz');
  const lost = Number(/feed-1 lost (\d+) records/.exec(salvage.stderr)?.[1]);
  expect([salvage.code, lost > 0, lost < 10]).toEqual([0, true, true]);
  renameSync(folder, `${folder}.damaged`);
  expect((await feedlog.command('log', 'import', 'saved.gz')).code).toBe(0);
  await feedlog.start();

  // The feed still offers the lost entries, so a poll brings them back.
  await user.ok('POST', `/source/${source.id}/refresh`);
  const entries = await user.list('/userfeeds?limit=30');
  expect(new Set(entries.map(({ title }) => title)).size).toBe(ENTRIES);
  expect(entries).toHaveLength(ENTRIES);
  expect(entries.filter(({ is_starred }) => is_starred)).toHaveLength(1);
}, 120_000);
