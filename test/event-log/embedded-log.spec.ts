import { createHash } from 'node:crypto';
import { cpSync, mkdirSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { embeddedLogText, filesIn } from '../support/databases/log-files.js';
import { built, emptyLog, everything, following, open, openLog, record } from '../support/databases/logs.js';
import { until } from '../support/until.js';

const { StreamErased } = await built('platform/event-log/event-log.js');
const { salvage } = await built('platform/event-log/sqlite/salvage.js');

const RUNNING = new AbortController().signal;
/** With this, a compaction takes one step and returns. */
const STOPPED = AbortSignal.abort();

const folderOf = (settings) => join(settings.DATA_DIR, 'log');
const fileOf = (settings) => join(folderOf(settings), 'events.sqlite');
const bytesOf = (settings) => filesIn(folderOf(settings)).reduce((sum, file) => sum + file.length, 0);
/** Text that compression shrinks by about half. */
const noise = (seed: string, bytes: number) =>
  createHash('shake256', { outputLength: bytes / 2 })
    .update(seed)
    .digest('hex');

function sql(settings, statement: string) {
  const database = new Database(fileOf(settings));
  try {
    const prepared = database.prepare(statement);
    return prepared.reader ? prepared.pluck().all() : prepared.run();
  } finally {
    database.close();
  }
}

/** Interleaved streams of 300 records and 3 MB each. A record says `STREAM-REVISION-text`. */
async function fill(log, streams: string[]) {
  const append = (stream: string, revision: number) =>
    log.append(stream, revision - 1, [record(`${stream}-${revision}-text ${noise(stream + revision, 10_000)}`)]);
  await Promise.all(Array.from({ length: 300 }, (_, revision) => streams.map((each) => append(each, revision))).flat());
}

/** A file as version 0.1.0 made it. */
function firstFormat(settings, records) {
  mkdirSync(folderOf(settings));
  const database = new Database(fileOf(settings)).exec(`
    PRAGMA page_size = 16384; PRAGMA journal_mode = WAL;
    CREATE TABLE events (
      position INTEGER PRIMARY KEY AUTOINCREMENT, stream TEXT NOT NULL, revision INTEGER NOT NULL, type TEXT NOT NULL,
      id TEXT NOT NULL, metadata TEXT NOT NULL, data TEXT NOT NULL, UNIQUE (stream, revision)) STRICT;
    CREATE TABLE erased (stream TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
    INSERT INTO events VALUES (1, '', 1, '', '', '', '');
    INSERT INTO erased VALUES ('gone');`);
  const insert = database.prepare("INSERT INTO events VALUES (NULL, 'a', @revision, @type, @id, @metadata, @data)");
  database.transaction(() => records.forEach((each, revision) => insert.run({ ...each, revision })))();
  database.close();
}

it('compresses large records, and leaves none of their bytes once they are erased or truncated', async () => {
  const settings = emptyLog('');
  const log = await open(settings);
  const records = [4000, 100_000].map((bytes) => record(`é漢 ${noise('a', bytes)} last-word-${bytes}`));
  const others = [record(noise('b', 50_000)), record('short')];
  await log.append('a', -1, records);
  await log.append('b', -1, others);
  expect(await everything(log)).toMatchObject([...records, ...others]);
  const stored = sql(settings, "SELECT data FROM events WHERE typeof(data) = 'blob'");
  expect(Buffer.concat(stored).length).toBeLessThan(100_000);
  expect(embeddedLogText(folderOf(settings))).toMatch(/last-word-4000[^]*last-word-100000/);

  const pieces = stored.flatMap((data) => [0.1, 0.5, 0.9].map((at) => data.subarray(data.length * at).subarray(0, 24)));
  const found = () => pieces.filter((piece) => filesIn(folderOf(settings)).some((file) => file.includes(piece)));
  expect(found()).toHaveLength(9);
  await log.erase('a');
  await log.truncate('b', 1);
  expect(found()).toEqual([]);
});

it('gives a damaged compressed record as text that is no JSON, and the others whole', async () => {
  const settings = emptyLog('');
  const log = await open(settings);
  const records = [record(noise('a', 4000)), record(noise('b', 4000))];
  await log.append('a', -1, records);
  sql(settings, 'UPDATE events SET data = substr(data, 1, 500) WHERE revision = 0');
  expect(await everything(log)).toMatchObject([{ data: expect.stringMatching(/^damaged:/) }, records[1]]);
});

it('refuses a file of a newer format', async () => {
  const settings = emptyLog('');
  await (await openLog(settings)).close();
  expect(sql(settings, 'PRAGMA user_version')).toEqual([2]);
  sql(settings, 'PRAGMA user_version = 3');
  await expect(openLog(settings)).rejects.toThrow('has format 3, which takes a newer Feedlog');
  expect(() => [...salvage(folderOf(settings), new Map(), () => undefined)]).toThrow('newer Feedlog');
});

it('uses a file of the first format as it is, and then compresses it', async () => {
  const settings = emptyLog('');
  const records = Array.from({ length: 600 }, (_, index) => record(`${index} words `.repeat(1000)));
  firstFormat(settings, records);
  expect([...salvage(folderOf(settings), new Map(), () => undefined)]).toHaveLength(600);
  const log = await open(settings);
  await log.append('b', -1, [record('long '.repeat(1000))]);
  await log.truncate('a', 5);
  const [before, bytes] = [await everything(log), bytesOf(settings)];
  expect(before.slice(0, -1)).toMatchObject(records.slice(5));

  await log.reclaimSpace(RUNNING);
  expect(await everything(log)).toEqual(before);
  expect(bytesOf(settings)).toBeLessThan(bytes / 10);
  expect(sql(settings, 'PRAGMA user_version')).toEqual([2]);
  await expect(log.append('gone', -1, [record()])).rejects.toThrow(StreamErased);
});

it('compacts once a quarter is removed, and never uses a position twice', async () => {
  const settings = emptyLog('');
  const log = await open(settings);
  await fill(log, ['a', 'b', 'c']);
  await log.truncate('a', 100);
  const { ino } = statSync(fileOf(settings));
  await log.reclaimSpace(RUNNING);
  expect(statSync(fileOf(settings)).ino).toBe(ino);

  await log.erase('c');
  const [records, head, bytes] = [await everything(log), await log.head(), bytesOf(settings)];
  await log.reclaimSpace(RUNNING);
  expect(bytesOf(settings)).toBeLessThan(0.65 * bytes);
  expect(sql(settings, 'SELECT count(*) FROM events')).toEqual([500]);
  expect(await everything(log)).toEqual(records);
  expect(await log.truncatedSince(0)).toEqual(new Map([['a', 100]]));
  expect(await log.append('d', -1, [record()])).toBe(head + 1);

  const unreadable = [];
  expect([...salvage(folderOf(settings), new Map(), () => unreadable.push(1))]).toEqual(await everything(log));
  expect(unreadable).toEqual([]);
});

it('keeps the appends and the removals that come during a compaction, also after a crash in it', async () => {
  const settings = emptyLog('');
  const log = await open(settings);
  await fill(log, ['a', 'b', 'cut', 'early', 'late']);
  await log.erase('early');
  await log.erase('a');
  await log.reclaimSpace(STOPPED);
  expect(readdirSync(folderOf(settings))).toContain('events.sqlite.compacting');
  expect(embeddedLogText(folderOf(settings))).toMatch(/late-0-text[^]*late-0-text/);
  await log.erase('late');
  await log.truncate('cut', 200);
  expect(embeddedLogText(folderOf(settings)).match(/late-\d+-text|cut-1?\d?\d-text/)).toBeNull();

  const [crashed, records] = [emptyLog(''), await everything(log)];
  cpSync(folderOf(settings), folderOf(crashed), { recursive: true });
  const restarted = await open(crashed);
  await restarted.reclaimSpace(RUNNING);
  expect(await everything(restarted)).toEqual(records);
  expect(readdirSync(folderOf(crashed))).not.toContain('events.sqlite.compacting');

  const seen = following(log);
  let compacted = false;
  const compacting = log.reclaimSpace(RUNNING).then(() => (compacted = true));
  for (let revision = 0; !compacted; revision++) {
    await log.append('new', revision - 1, [record()]);
    records.push(...(await log.readStream('new', revision, 1)));
  }
  await compacting;
  expect(await everything(log)).toEqual(records);
  await until(() => seen.position === records.at(-1).position);
  expect(seen.records).toEqual(records);
  expect(readdirSync(folderOf(settings))).not.toContain('events.sqlite.compacting');
  await expect(log.readStream('late', 0, 1)).rejects.toThrow(StreamErased);
});

it('replaces its file only when no export has it open', async () => {
  const settings = emptyLog('');
  const log = await open(settings);
  await fill(log, ['a', 'b']);
  await log.erase('a');
  const [exporting, { ino }] = [await openLog(settings), statSync(fileOf(settings))];
  await log.reclaimSpace(RUNNING);
  await log.append('c', -1, [record()]);
  expect([statSync(fileOf(settings)).ino, (await everything(exporting)).length]).toEqual([ino, 301]);
  await exporting.close();
  await log.reclaimSpace(RUNNING);
  expect(statSync(fileOf(settings)).ino).not.toBe(ino);
  expect(await everything(log)).toHaveLength(301);
});

it('hides what a crash left half removed, and then finishes removing it', async () => {
  const settings = emptyLog('');
  const log = await open(settings);
  await log.append('a', -1, [record('first-text'), record('second-text')]);
  sql(settings, "INSERT INTO truncated VALUES ('a', 1, 2)");
  sql(settings, "INSERT INTO removing VALUES ('a', 1)");
  expect(await log.readStream('a', 0, 5)).toMatchObject([{ revision: 1 }]);
  expect([...salvage(folderOf(settings), new Map(), () => undefined)]).toMatchObject([{ revision: 1 }]);
  await log.reclaimSpace(RUNNING);
  expect(embeddedLogText(folderOf(settings)).match(/(first|second)-text/g)).toEqual(['second-text']);
});
