import type { VNode } from 'preact';
import type { ManagedUser } from '../../../features/accounts/account/storage.contract.js';
import { useLoaded } from '../../shared/api/use-loaded.js';
import { formatBytes } from '../../shared/format/numbers.js';
import { Panel } from '../parts/panel.js';
import { admin } from '../server/admin.js';
import { trouble } from '../server/health.js';
import { Prune } from './prune.js';

const LARGEST_SHOWN = 10;

export function Storage(): VNode {
  // Measuring every account is too costly to repeat, so it is done once, and again after an outage or a prune.
  const loaded = useLoaded((signal) => admin.all<ManagedUser>('admin/users', {}, signal), [trouble.value === null]);
  return (
    <div class="overview">
      <Prune onPruned={loaded.reload} />
      <Panel name="Largest accounts" heading={<h2>Largest accounts</h2>} loaded={loaded}>
        {(users) => (
          <>
            <ul class="plain">
              {users
                .toSorted((a, b) => b.storedBytes - a.storedBytes)
                .slice(0, LARGEST_SHOWN)
                .map(({ id, username, storedBytes, quotaBytes }) => (
                  <li key={id} class="item compact">
                    <b class="grow">{username}</b>
                    <span class="muted small">
                      {formatBytes(storedBytes)} of {formatBytes(quotaBytes)}
                    </span>
                  </li>
                ))}
            </ul>
            <p class="hint">
              Sizes are before compression. A shared feed is stored once, and counts for each subscriber.
            </p>
          </>
        )}
      </Panel>
    </div>
  );
}
