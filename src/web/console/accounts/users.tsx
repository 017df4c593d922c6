import type { VNode } from 'preact';
import type { ManagedUser } from '../../../features/accounts/account/storage.contract.js';
import type { Page } from '../../shared/api/client.js';
import { formatBytes } from '../../shared/format/numbers.js';
import { formatDate } from '../../shared/format/time.js';
import { hrefOf } from '../../shared/router.js';
import { Button } from '../../shared/ui/button.js';
import { Time } from '../../shared/ui/time.js';
import { PagedPanel } from '../parts/paged-panel.js';
import { StatusBadge } from '../../shared/ui/status-badge.js';
import { askForPassword, askForQuota, askToErase, invite, setDisabled } from './user-actions.js';

export function Users(): VNode {
  const heading = (
    <Button kind="primary" icon="add" onClick={invite}>
      Invite someone
    </Button>
  );
  return (
    <PagedPanel<Page<ManagedUser>>
      name="Accounts"
      heading={heading}
      path="admin/users"
      none="There are no accounts yet."
    >
      {({ items }, reload) => (
        <ul class="plain">
          {items.map((user) => (
            <User key={user.id} user={user} onChange={reload} />
          ))}
        </ul>
      )}
    </PagedPanel>
  );
}

function User({ user, onChange }: { user: ManagedUser; onChange: () => void }): VNode {
  const { id, username, createdAt, lastSeenAt, storedBytes, quotaBytes, disabled } = user;
  const toggle = disabled ? 'Enable' : 'Disable';
  return (
    <li class="item">
      <div class="grow">
        <p class="row">
          <a href={hrefOf(['log'], { actor: id })}>{username}</a>
          {disabled && <StatusBadge status="disabled" />}
        </p>
        <p class="hint">
          {formatBytes(storedBytes)} of {formatBytes(quotaBytes)} · joined {formatDate(createdAt)} ·{' '}
          {lastSeenAt ? (
            <>
              last seen <Time at={lastSeenAt} />
            </>
          ) : (
            'not seen yet'
          )}
        </p>
      </div>
      <div class="row">
        <Button label={`Quota of ${username}`} onClick={() => askForQuota(user, onChange)}>
          Quota
        </Button>
        <Button label={`Password of ${username}`} onClick={() => askForPassword(user)}>
          Password
        </Button>
        <Button label={`${toggle} ${username}`} onClick={() => setDisabled(user, !disabled).then(onChange)}>
          {toggle}
        </Button>
        <Button kind="danger" label={`Delete ${username}`} onClick={() => askToErase(user, onChange)}>
          Delete
        </Button>
      </div>
    </li>
  );
}
