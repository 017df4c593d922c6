import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { withQuery } from '../../shared/api/client.js';
import { TextField } from '../../shared/ui/fields.js';
import { rememberAddress } from './return-address.js';

const KEY = 'feedlog.invitation';

/** After a failure it also asks for a username, since the one that the provider gave may be taken. */
export function SignOn({ invitation, hasFailed }: { invitation?: string; hasFailed: boolean }): VNode {
  const [username, setUsername] = useState('');
  // A failed attempt comes back to an address without the invitation.
  const code = invitation ?? (hasFailed ? sessionStorage.getItem(KEY) : null);
  return (
    <div class="stack sign-on">
      {hasFailed && (
        <TextField
          label="Another name for a new account"
          hint="Only if yours is taken here."
          onInput={({ currentTarget }) => setUsername(currentTarget.value.trim())}
        />
      )}
      <a
        class="button"
        href={withQuery('session/sign-on', { invitation: code, username })}
        onClick={() => {
          sessionStorage.setItem(KEY, code ?? '');
          if (!hasFailed) rememberAddress();
        }}
      >
        Use single sign-on
      </a>
    </div>
  );
}
