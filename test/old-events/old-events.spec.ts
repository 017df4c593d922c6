import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type ExportedRecord, readExport } from '../../src/cli/log/log-file.js';
import { EVENT_KINDS } from '../../src/event-kinds.js';
import { answersOf, consumersOf, FOLDER, logIn, recordings, settled } from './recordings.js';
import { Clock } from '../support/faults/clock.js';
import { Feedlog } from '../support/feedlog.js';
import { afterTest, everything, open, openLog, record } from '../support/databases/logs.js';
import { until } from '../support/until.js';

const clock = new Clock();

async function recordsOf(name: string) {
  const records: ExportedRecord[] = [];
  await readExport(join(FOLDER, `${name}.ndjson`), (each) => records.push(each));
  return records;
}

/** As after an upgrade in place. The log names loopback ports that are long closed, so all of those are barred. */
async function serverOn(records: ExportedRecord[]) {
  // A month after its recording, the log's unused feeds would be erased.
  clock.advance(Date.parse(JSON.parse(records.at(-1)!.metadata).at) - clock.now());
  const feedlog = new Feedlog({ ...clock.settings, FETCH_NETWORKS: '127.255.255.254/32' });
  afterTest(() => feedlog.destroy());
  const log = await openLog(feedlog.environment);
  const begun = new Set<string>();
  for (const { stream, revision, ...rest } of records) {
    if (revision > 0 && !begun.has(stream)) await log.startAt(stream, revision);
    begun.add(stream);
    await log.append(stream, revision - 1, [rest]);
  }
  await log.close();
  return feedlog.start();
}

it('has every type of event on record, in every version. If not, see docs/events.md', async () => {
  const records = (await Promise.all(recordings().map(recordsOf))).flat();
  const recorded = new Set(records.map(({ type, metadata }) => `${type} ${JSON.parse(metadata).v}`));
  const known = Object.entries(EVENT_KINDS).flatMap(([type, { upcasts = [] }]) =>
    Array.from({ length: upcasts.length + 1 }, (_, index) => `${type} ${index + 1}`),
  );
  expect([...recorded].sort()).toEqual(known.sort());
});

it('documents every type of event', () => {
  const page = readFileSync(new URL('../../docs/events.md', import.meta.url), 'utf8');
  expect(Object.keys(EVENT_KINDS).filter((type) => !page.includes(`\`${type}\``))).toEqual([]);
});

it.each(recordings())('builds the same answers from recording %s, and does nothing again', async (name) => {
  const records = await recordsOf(name);
  const feedlog = await serverOn(records);
  await settled(feedlog);
  expect((await consumersOf(feedlog)).filter(({ stuck }) => stuck)).toEqual([]);

  const answers = JSON.parse(readFileSync(join(FOLDER, `${name}.json`), 'utf8'));
  expect(await answersOf(feedlog, Object.keys(answers))).toMatchObject(answers);
  expect(await (await logIn(feedlog)).list('/userfeeds?is_starred=true&q=corrected')).toHaveLength(1);

  const added = (await everything(await open(feedlog.environment))).slice(records.length);
  // With a new MongoDB, each feed that still has a subscriber is polled, at a port that is barred.
  expect(added.filter(({ type }) => !/^(LoggedIn|Database|FeedFailed)/.test(type))).toEqual([]);
});

it('stops at an event from a newer version, and says so [slow]', async () => {
  // The server's clock is set to the last event's time, and EventStoreDB takes no write from a clock that is a year behind.
  const ofVersion = (v: number) => JSON.stringify({ v, at: new Date().toISOString() });
  const feedlog = await serverOn([
    { ...record({}, 'CategoryRenamed'), metadata: ofVersion(99), stream: 'reader-u1', revision: 0 },
    { ...record({}, 'ThemeChosen'), metadata: ofVersion(1), stream: 'themes', revision: 0 },
  ]);
  const projections = () => feedlog.operator.list('/admin/projections');
  await until(async () => (await projections()).every(({ state }) => state === 'stuck'));
  const refusal = 'which a newer Feedlog wrote. Upgrade to read it.';
  expect(Object.fromEntries((await projections()).map(({ name, stuck }) => [name, stuck.error]))).toMatchObject({
    categories: `Event 0 of reader-u1 is a CategoryRenamed of version 99, ${refusal}`,
    accounts: `Event 0 of themes is a ThemeChosen of version 1, ${refusal}`,
  });
  expect(await feedlog.operator.get('/admin/users')).toMatchObject({
    status: 503,
    body: { detail: expect.stringContaining('stuck on an event') },
  });
});
