import { execFileSync, spawnSync } from 'node:child_process';
import { appendFileSync, mkdtempSync, rmdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { rng } from '../bench/race/origin/random.js';
import { Feedlog, PASSWORD } from '../support/feedlog.js';
import { Publisher } from '../support/publisher.js';
import { until } from '../support/until.js';
import { MixedLoad } from './support/mixed-load.js';
import { FULL, itInFull, SEED } from './support/options.js';
import { discard } from './support/private-mongod.js';
import { Sites } from './support/sites.js';

const publisher = Publisher.forTests();

/** MongoDB builds no index with under 500 MB free. A tmpfs takes only the memory that is used. */
const mount = (folder: string) => spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=700m', 'tmpfs', folder]).status === 0;

function mayMount() {
  const folder = mkdtempSync(join(tmpdir(), 'feedlog-disk-'));
  const mounted = mount(folder);
  if (mounted) execFileSync('umount', [folder]);
  rmdirSync(folder);
  return mounted;
}

function fill(file: string) {
  const block = Buffer.alloc(16 * 1024 * 1024);
  expect(() => {
    for (let blocks = 0; blocks < 50; blocks++) appendFileSync(file, block);
  }).toThrow('ENOSPC');
}

const skipped = FULL && !mayMount();

(skipped ? describe.skip : describe)(`a full disk${skipped ? ' (skipped: only root may mount a tmpfs)' : ''}`, () => {
  itInFull('refuses writes with the cause, and takes them again once there is room, with nothing lost', async () => {
    const feedlog = new Feedlog({ EVENTSTORE_URL: '' });
    const ballast = join(feedlog.dataDir, 'ballast');
    let load: MixedLoad | undefined;
    expect(mount(feedlog.dataDir)).toBe(true);
    try {
      await feedlog.start();
      const user = await feedlog.user();
      load = await MixedLoad.on(feedlog, new Sites(publisher), rng(SEED));
      await load.write(30);
      fill(ballast);
      // The log's files have room of their own, which these use up.
      const refused = await until(async () => {
        const { body } = await user.send('POST', '/resetpassword', { username: user.username, password: PASSWORD });
        return body?.detail.includes('disk is full') && body;
      }, 120_000);
      expect(refused.status).toBe(503);
      await until(() => feedlog.output.includes('is full. Make room'), 120_000);
      expect((await feedlog.anonymous.get('/health/ready')).status).toBe(503);

      rmSync(ballast);
      await load.write(30);
      await load.audit();

      await feedlog.stop();
      fill(ballast);
      await expect(feedlog.start()).rejects.toThrow(/is full|no space/i);
      rmSync(ballast);
      await feedlog.start();
      await load.audit();
    } catch (error) {
      process.stderr.write(feedlog.output);
      throw error;
    } finally {
      await Promise.all([load?.stop(), discard(feedlog)]);
      execFileSync('umount', ['--lazy', feedlog.dataDir]);
      await feedlog.destroy();
    }
  });
});
