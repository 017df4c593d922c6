import { execSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { MAIN } from '../support/feedlog.js';
import { built, emptyLog, open } from '../support/databases/logs.js';

/** The backup unit's commands as systemd runs them: in order, until one fails. */
const script = [...readFileSync('config/systemd/feedlog-backup.service', 'utf8').matchAll(/^ExecStart=(.*)/gm)]
  .map(([, command]) => command!.replace(/([%$])\1/g, '$1'))
  .join(' && ');

it('keeps the newest backups, and removes none when the export fails', async () => {
  const settings = emptyLog();
  const [bin, backups] = ['bin', 'backups'].map((name) => join(settings.DATA_DIR!, name));
  for (const folder of [bin, backups]) mkdirSync(folder!);
  symlinkSync(MAIN, join(bin!, 'feedlog'));
  const older = ['01', '02', '03'].map((day) => `feedlog-2020-01-${day}T000000.ndjson.gz`);
  for (const name of older) writeFileSync(join(backups!, name), '');
  const env = { ...settings, BACKUPS_KEPT: '2', PATH: `${bin}:${dirname(process.execPath)}:${process.env.PATH}` };
  const backUp = () => execSync(script, { cwd: backups, env, stdio: 'pipe' });

  expect(backUp).toThrow('no event log');
  expect(readdirSync(backups!)).toEqual(older);

  const { EventStore } = await built('platform/event-log/event-store.js');
  const { EventCodec } = await built('platform/event-log/event-codec.js');
  const { identityEvents, LogIdentity } = await built('platform/event-log/log-identity.js');
  await LogIdentity.of(new EventStore(await open(settings), new EventCodec(identityEvents)));
  backUp();
  expect(readdirSync(backups!)).toEqual([older[2], expect.stringMatching(/^feedlog-\d{4}-.*\.ndjson\.gz$/)]);
});
