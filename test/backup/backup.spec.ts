import { existsSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { gunzipSync } from 'node:zlib';
import { describeWithEventStore, newLogSettings } from '../support/databases/event-store.js';
import { Feedlog, PASSWORD } from '../support/feedlog.js';
import { Load } from '../support/generators/load.js';
import { afterTest, everything, open, record } from '../support/databases/logs.js';
import { posts, Publisher } from '../support/publisher.js';
import { until } from '../support/until.js';

const origin = Feedlog.forTests();
const publisher = Publisher.forTests();
const file = join(origin.dataDir, 'backup.ndjson');

function target(settings?: Record<string, string>) {
  const feedlog = new Feedlog(settings);
  afterTest(() => feedlog.destroy());
  return feedlog;
}

async function log(feedlog: Feedlog, ...args: string[]) {
  const { code, stdout, stderr } = await feedlog.command('log', ...args);
  if (code !== 0) throw new Error(stderr);
  return { stdout, stderr };
}

/** An export less its first line, which has the time. */
const contentOf = async (feedlog: Feedlog) => (await log(feedlog, 'export')).stdout.replace(/^.*\n/, '');

it('restores a backup taken under load, without what was erased, and polls for the entries since [slow]', async () => {
  const [user, feed] = [await origin.user(), publisher.feed(posts(1, 2))];
  const source = await user.ok('POST', '/source', { url: feed.url });
  const [{ id: entry }] = await user.list('/userfeeds');
  await user.ok('PUT', `/userfeed/${entry}`, { is_starred: true, is_read: true });
  const { id: comment } = await user.ok('POST', '/comment', { feed: entry, message: 'Regretted' });
  await user.ok('DELETE', `/feed/${entry}/comments/${comment}`);
  await user.ok('POST', '/comment', { feed: entry, message: 'One\u2028line' });
  const { cursor } = await user.ok('GET', '/changes');
  const load = await new Load([origin]).start(publisher);
  const promised = load.acknowledgedSoFar();
  await log(origin, 'export', file);
  await load.stop();
  expect(readFileSync(file, 'utf8')).not.toMatch(/Regretted|\u2028/);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  feed.publish(posts(1, 3));
  await user.ok('POST', `/source/${source.id}/refresh`);
  const entries = (await user.list('/userfeeds')).map((each) => ({ ...each, discoveredAt: expect.any(String) }));

  // The read models and the polling state stay, and know more than the backup does.
  await origin.stop();
  rmSync(join(origin.dataDir, 'log'), { recursive: true, force: true });
  origin.settings = newLogSettings();
  expect((await log(origin, 'import', file)).stderr).toMatch(/Imported \d+ records/);
  await origin.start();
  await load.verify(origin, promised);
  await until(async () => (await user.ok('GET', '/unread')).total === 2);
  expect(await user.list('/userfeeds')).toEqual(entries);
  expect((await user.get(`/changes?cursor=${cursor}`)).status).toBe(410);
  await origin.anonymous.ok('POST', '/token', { username: user.username, password: PASSWORD });
}, 120_000);

it('compresses a .gz name, leaves no file when it fails, and refuses one that is cut short [slow]', async () => {
  const [packed, copy] = [join(origin.dataDir, 'backup.ndjson.gz'), target()];
  await expect(log(copy, 'export', packed)).rejects.toThrow('no event log');
  expect(existsSync(packed)).toBe(false);

  await origin.user();
  await log(origin, 'export', packed);
  const bytes = readFileSync(packed);
  writeFileSync(packed, bytes.subarray(0, -20));
  await expect(log(copy, 'import', packed)).rejects.toThrow('cut short');
  writeFileSync(packed, bytes);
  await log(copy, 'import', packed);
  expect(await contentOf(copy)).toBe(gunzipSync(bytes).toString().replace(/^.*\n/, ''));
});

it('refuses a target that holds other data, or is in use', async () => {
  const other = target();
  await (await open(other.environment)).append('other', -1, [record()]);
  await log(origin, 'export', file);
  await expect(log(other, 'import', file)).rejects.toThrow('already holds other data');
  await expect(log(origin, 'import', file)).rejects.toThrow(
    /in use|is running on this event log|already holds other data/,
  );
  await expect(log(target(), 'export')).rejects.toThrow('no event log');
});

it('exports to the file that a link names', async () => {
  const link = join(origin.dataDir, 'latest.ndjson');
  writeFileSync(file, 'The backup before.');
  symlinkSync(file, link);
  await log(origin, 'export', link);
  expect(readFileSync(file, 'utf8')).toContain('"format":"feedlog-log"');
});

it('names the fault of a damaged export before it writes anything, and takes one that Windows saved [slow]', async () => {
  const { stdout: text } = await log(origin, 'export');
  const empty = target();
  const imported = (content: string | Buffer) => (writeFileSync(file, content), log(empty, 'import', file));
  await expect(imported(text.slice(0, text.length / 2))).rejects.toThrow('cut short');
  await expect(imported(text.replace('user1', 'user9'))).rejects.toThrow('checksum');
  await expect(imported('<opml/>')).rejects.toThrow('no file from');
  expect(existsSync(join(empty.dataDir, 'log'))).toBe(false);

  const windows = `\ufeff${text.replaceAll('\n', '\r\n')}`;
  expect((await imported(Buffer.from(windows, 'utf16le'))).stderr).toContain('Imported');
  expect((await imported(windows)).stderr).toContain('already been imported');
});

it('resumes an import that was killed, and does not serve half of one [slow]', async () => {
  const [from, to] = [target(), target()];
  const source = await open(from.environment);
  const records = Array.from({ length: 240 }, () => record('x'.repeat(100_000)));
  await source.append('log-identity', -1, [record({ log: 'a' }, 'LogCreated')]);
  for (const [index, each] of records.entries()) await source.append(`stream-${index % 2}`, (index >> 1) - 1, [each]);
  await log(from, 'export', file);

  const written = await open(to.environment);
  const importing = to.command('log', 'import', file);
  while ((await written.readStream('stream-0', 0, 1)).length === 0) await sleep(2);
  importing.child.kill('SIGKILL');
  await importing;
  await expect(to.start()).rejects.toThrow('has not finished');

  expect((await log(to, 'import', file)).stderr).toContain('Resuming');
  const ids = (await everything(written)).filter(({ type }) => type === 'Noted').map(({ id }) => id);
  expect(ids).toEqual(records.map(({ id }) => id));
});

describeWithEventStore('with EventStoreDB', () => {
  it('moves a log from the embedded store to EventStoreDB and back, through a pipe', async () => {
    const [first, server, last] = [
      target({ EVENTSTORE_URL: '' }),
      target(newLogSettings()),
      target({ EVENTSTORE_URL: '' }),
    ];
    const user = await (await first.start()).user();
    // An entry that is too big for one record.
    const feed = publisher.feed([{ guid: 'long', content: 'word '.repeat(150_000) }, ...posts(1, 3)]);
    await user.ok('POST', '/source', { url: feed.url });
    const entries = await user.list('/userfeeds');
    await first.stop();

    for (const [from, to] of [
      [first, server],
      [server, last],
    ] as const) {
      const importing = to.command('log', 'import');
      importing.child.stdin.end((await log(from, 'export')).stdout);
      expect(await importing).toMatchObject({ code: 0 });
      expect(await contentOf(to)).toBe(await contentOf(from));
      expect(await (await to.start()).anonymous.as(user.token!).list('/userfeeds')).toEqual(entries);
      await to.stop();
    }
  }, 120_000);
});
