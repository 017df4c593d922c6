import { createHash } from 'node:crypto';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describeWithEventStore, EVENTSTORE_URL, newLogSettings } from '../support/databases/event-store.js';
import { Feedlog } from '../support/feedlog.js';
import { afterTest, built, everything, open, record } from '../support/databases/logs.js';
import { until } from '../support/until.js';

const { WrongRevision } = await built('platform/event-log/event-log.js');

function newFeedlog(url: string) {
  const feedlog = new Feedlog({ EVENTSTORE_URL: '', ...newLogSettings(url) });
  afterTest(() => feedlog.destroy());
  return feedlog;
}

async function run(feedlog: Feedlog, ...args: string[]) {
  const { code, stdout, stderr } = await feedlog.command('log', ...args);
  if (code !== 0) throw new Error(stderr);
  return { stdout, stderr };
}

/** A log whose streams `a` and `b` take turns. A record says `STREAM-REVISION-text`. */
async function filled(url: string, count: number, padding = 0) {
  const feedlog = newFeedlog(url);
  const log = await open(feedlog.environment);
  await log.append('log-identity', -1, [record({ log: 'a' }, 'LogCreated')]);
  for (let revision = 0; revision < count; revision++)
    for (const stream of 'ab')
      await log.append(stream, revision - 1, [record(`${stream}-${revision}-text${' '.repeat(padding)}`)]);
  return { feedlog, log, file: join(feedlog.dataDir, 'backup.ndjson') };
}

const placesIn = async (log) =>
  (await everything(log)).filter(({ type }) => type === 'Noted').map(({ stream, revision }) => stream + revision);
const revisionsOf = async (log, stream: string) =>
  (await log.readStream(stream, 0, 1000)).map(({ revision }) => revision);

describe('the embedded log', () => exportAndImport('', ''));
describeWithEventStore('from EventStoreDB to the embedded log', () => exportAndImport(EVENTSTORE_URL, ''));
describeWithEventStore('from the embedded log to EventStoreDB', () => exportAndImport('', EVENTSTORE_URL));

function exportAndImport(from: string, to: string) {
  it('leaves out what was truncated, and keeps the revisions of the rest', async () => {
    const { feedlog, log, file } = await filled(from, 5);
    await log.truncate('a', 3);
    await run(feedlog, 'export', file);
    expect(readFileSync(file, 'utf8').match(/a-\d-text/g)).toEqual(['a-3-text', 'a-4-text']);

    const target = newFeedlog(to);
    const imported = await open(target.environment);
    await run(target, 'import', file);
    // This is the first thing that a starting server reads.
    await imported.readStream('log-identity', 0, 10);
    expect(await placesIn(imported)).toEqual(['b0', 'b1', 'b2', 'a3', 'b3', 'a4', 'b4']);
    expect(await imported.readStream('a', 4, 1)).toMatchObject([{ data: '"a-4-text"' }]);
    const withoutHeader = (text: string) => text.replace(/^.*\n/, '');
    expect(withoutHeader((await run(target, 'export')).stdout)).toBe(withoutHeader(readFileSync(file, 'utf8')));

    for (const revision of [-1, 1, 2])
      await expect(imported.append('a', revision, [record()])).rejects.toThrow(WrongRevision);
    await expect(imported.startAt('a', 9)).rejects.toThrow(WrongRevision);
    await imported.append('a', 4, [record()]);
    await imported.truncate('a', 4);
    expect(await revisionsOf(imported, 'a')).toEqual([4, 5]);
    expect(await imported.truncatedSince(0)).toEqual(new Map([['a', 4]]));
  });

  it('takes in a truncation that happens while it runs, and resumes the import [slow]', async () => {
    const { feedlog, log, file } = await filled(from, 100, 100_000);
    const exporting = feedlog.command('log', 'export');
    // The export waits while its output is not read.
    const output = exporting.child.stdout;
    await new Promise((resolve) =>
      output.on('data', (text) => String(text).includes('"a-0-text') && resolve(output.pause())),
    );
    await log.append('a', 99, [record('what outlives the cut')]);
    await log.truncate('a', 60);
    output.resume();
    const { stdout } = await exporting;
    expect([0, 59, 60].map((revision) => stdout.includes(`"a-${revision}-text`))).toEqual([true, false, true]);
    writeFileSync(file, stdout);

    const target = newFeedlog(to);
    const watched = await open(target.environment);
    const importing = target.command('log', 'import', file);
    while ((await watched.readStream('a', 0, 1)).length === 0) await sleep(2);
    importing.child.kill('SIGKILL');
    await importing;
    expect((await run(target, 'import', file)).stderr).toContain('Resuming');
    const imported = await open(target.environment);
    expect(await revisionsOf(imported, 'a')).toEqual(Array.from({ length: 41 }, (_, index) => 60 + index));
    expect(await placesIn(imported)).toHaveLength(141);
  }, 60_000);
}

it('rewrites a file that holds what was truncated while it was written [slow]', async () => {
  const { feedlog, log, file } = await filled('', 150, 200_000);
  const exporting = feedlog.command('log', 'export', file);
  const partial = `${file}.${exporting.child.pid}.partial`;
  while ((statSync(partial, { throwIfNoEntry: false })?.size ?? 0) < 1000) await sleep(1);
  exporting.child.kill('SIGSTOP');
  // The stopped export may be in a read, which delays emptying the write-ahead log and nothing else.
  const truncating = log.truncate('a', 149);
  await until(async () => (await revisionsOf(log, 'a')).length === 1).finally(() => exporting.child.kill('SIGCONT'));
  await truncating;
  expect(await exporting).toMatchObject({ code: 0 });
  expect(readFileSync(file, 'utf8').match(/a-\d+-text/g)).toEqual(['a-149-text']);
  expect((await run(newFeedlog(''), 'import', file)).stderr).toContain('Imported 151 records');
}, 60_000);

it('imports an export of version 1, and refuses a version that is newer than its own', async () => {
  const feedlog = newFeedlog('');
  const file = join(feedlog.dataDir, 'old.ndjson');
  const line = `${JSON.stringify({ stream: 'a', revision: 0, type: 'Noted', id: record().id, metadata: {}, data: {} })}\n`;
  const end = { records: 1, erasedMeanwhile: ['b'], sha256: createHash('sha256').update(`${line}b`).digest('hex') };
  const write = (version: number) =>
    writeFileSync(file, `${JSON.stringify({ format: 'feedlog-log', version })}\n${line}${JSON.stringify({ end })}\n`);
  write(3);
  await expect(run(feedlog, 'import', file)).rejects.toThrow('takes a newer Feedlog');
  write(1);
  await run(feedlog, 'import', file);
  expect(await placesIn(await open(feedlog.environment))).toEqual(['a0']);
});

it('salvages a truncated stream without placeholders', async () => {
  const { feedlog, log, file } = await filled('', 3);
  await log.truncate('a', 2);
  expect((await run(feedlog, 'export', '--salvage', file)).stderr).toMatch(
    /Exported 4 records.\n0 records could not be read/,
  );
  const target = newFeedlog('');
  await run(target, 'import', file);
  expect(await placesIn(await open(target.environment))).toEqual(['b0', 'b1', 'a2', 'b2']);
});
