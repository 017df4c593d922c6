// `npm run record-events` runs this, under Jest for the sake of the test helpers. It adds a recording, and changes none.
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { exportText } from '../../src/cli/log/log-file.js';
import { RemovedRecords } from '../../src/cli/log/removed-records.js';
import { skipsStream } from '../../src/platform/projections/runner/projection.events.js';
import { Feedlog, MAIN } from '../support/feedlog.js';
import { afterTest, built, emptyLog, everything, open } from '../support/databases/logs.js';
import { IdentityProvider } from '../support/identity-provider.js';
import { Publisher } from '../support/publisher.js';
import { until } from '../support/until.js';
import { answersOf, FOLDER, recordings, settled } from './recordings.js';
import { story } from './story.js';

const publisher = Publisher.forTests();

it('records a log with one of every event, and the answers from it', async () => {
  const provider = await IdentityProvider.create();
  const feedlog = new Feedlog({
    ...provider.settings,
    TRANSLATION_PROVIDER: 'libretranslate',
    TRANSLATION_URL: publisher.origin,
  });
  afterTest(() => feedlog.destroy());
  await provider.start((await feedlog.start()).url);
  afterTest(() => provider.stop());
  const paths = await story(feedlog, publisher, provider);
  await until(async () => (await feedlog.operator.list('/admin/events?type=FeedErased')).length > 0);
  await settled(feedlog);
  const answers = await answersOf(feedlog, paths);
  await feedlog.stop();

  const log = await withHousekeeping(feedlog);
  const [records, removed] = [await everything(log), new RemovedRecords(new Set(), await log.truncatedSince(0))];
  const name = join(FOLDER, String(recordings().length + 1));
  await writeFile(`${name}.ndjson`, exportText([records], removed), {
    flag: 'wx',
  });
  await writeFile(`${name}.json`, `${JSON.stringify(answers, null, 2)}\n`);
}, 300_000);

/** The log after a move, a change of MongoDB, a skipped event and a corrected clock, which no user's request brings about. */
async function withHousekeeping({ dataDir, environment }: Feedlog) {
  const [file, moved] = [join(dataDir, 'export.ndjson'), emptyLog('')];
  execFileSync(process.execPath, [MAIN, 'log', 'export', file], { env: environment, cwd: dataDir, stdio: 'pipe' });
  execFileSync(process.execPath, [MAIN, 'log', 'import', file], { env: moved, cwd: dataDir, stdio: 'pipe' });

  const log = await open(moved);
  const { EventStore } = await built('platform/event-log/event-store.js');
  const { EventCodec } = await built('platform/event-log/event-codec.js');
  const { DatabaseClaim } = await built('platform/event-log/database-claim.js');
  const store = new EventStore(log, new EventCodec((await built('event-kinds.js')).EVENT_KINDS));
  for (const database of [randomUUID(), randomUUID()]) await new DatabaseClaim(store).take(database);
  const data = { consumer: 'comments', event: randomUUID(), reason: 'Damaged on disk' };
  await store.tryAppend(skipsStream(data.consumer), -1, { type: 'EventSkipped', data });
  const { revision } = (await everything(log)).findLast(({ stream }) => stream === 'feed-1')!;
  await store.tryAppend('feed-1', revision, { type: 'FeedClockCorrected', data: { feed: 1 } });
  // A rule is suspended, or drops deliveries, only at limits that are too large to record.
  const changed = (await everything(log)).findLast(({ type }) => type === 'RuleChanged')!;
  const { user, rule } = JSON.parse(changed.data.toString());
  for (const [type, more] of Object.entries({
    RuleSuspended: { reason: 'Too slow' },
    RuleWebhooksDropped: { count: 1 },
  })) {
    const last = (await everything(log)).findLast(({ stream }) => stream === changed.stream)!;
    await store.tryAppend(changed.stream, last.revision, { type, data: { user, rule, ...more } });
  }
  return log;
}
