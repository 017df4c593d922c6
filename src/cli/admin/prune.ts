import type { Pruned, PruneProgress } from '../../features/retention/retention.contract.js';
import { pause } from '../../platform/concurrency/wake-signal.js';
import type { Admin } from './admin.js';
import { ProgressBar } from './progress-bar.js';

const POLL_MS = 250;

export async function prune(
  admin: Admin,
  { olderThanDays, dryRun }: { olderThanDays?: string; dryRun?: boolean },
): Promise<void> {
  const done = new AbortController();
  const [pruned] = await Promise.all([
    admin
      .call<Pruned>('POST', '/admin/prune', { body: { olderThanDays, dryRun }, slow: true })
      .finally(() => done.abort()),
    showProgress(admin, done.signal),
  ]);
  const { feeds, entries, bytes } = pruned;
  const counts = `unused feeds: ${feeds}, entries: ${entries}, size: ${(bytes / 1e6).toFixed(1)} MB`;
  await admin.report(pruned, [`${dryRun ? 'Would remove' : 'Removed'} ${counts}`]);
}

async function showProgress(admin: Admin, done: AbortSignal): Promise<void> {
  const bar = new ProgressBar();
  for (await pause(POLL_MS, done); !done.aborted; await pause(POLL_MS, done)) {
    // If the server is in trouble, the prune's own answer says so.
    const { running } = await admin.call<PruneProgress>('GET', '/admin/prune').catch(() => ({ running: null }));
    if (!running?.feeds) continue;
    const { feeds, checkedFeeds, entries } = running;
    bar.show(`${checkedFeeds} of ${feeds} feeds, ${entries} entries`, checkedFeeds / feeds);
  }
  bar.close();
}
