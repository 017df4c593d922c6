import type { VNode } from 'preact';
import type { Storage } from '../../../features/accounts/account/storage.contract.js';
import { useLoaded } from '../../shared/api/use-loaded.js';
import { formatBytes } from '../../shared/format/numbers.js';
import { Button } from '../../shared/ui/button.js';
import { closeDialog, openDialog } from '../../shared/ui/dialog.js';
import { TextField } from '../../shared/ui/fields.js';
import { Form, type FormValues } from '../../shared/ui/form.js';
import { WhenLoaded } from '../../shared/ui/when-loaded.js';
import { api } from '../api/client.js';
import { Section } from '../parts/page.js';
import { leave, session } from '../session/session.js';

function askToErase(): void {
  const erase = async (values: FormValues): Promise<void> => {
    await api.delete('user', { password: values.text('password') });
    history.replaceState(null, '', '#/');
    await leave();
  };
  openDialog(
    'Erase your account?',
    <Form submit="Erase for good" danger onSubmit={erase} onCancel={closeDialog}>
      <p>Your sources, marks, comments, saved pages and tasks are erased from the server. This cannot be undone.</p>
      <TextField
        label="Your password"
        name="password"
        type="password"
        autocomplete="current-password"
        hint={session.peek()?.signOnLinked && 'If you have only used single sign-on, set a password first.'}
        required
      />
    </Form>,
  );
}

export function YourData(): VNode {
  const storage = useLoaded((signal) => api.get<Storage>('user/storage', {}, signal), []);
  return (
    <Section title="Your data">
      <WhenLoaded loaded={storage}>
        {({ storedBytes, quotaBytes }) => (
          <p class={storedBytes >= quotaBytes ? 'callout danger' : undefined}>
            Your account stores {formatBytes(storedBytes)} of its {formatBytes(quotaBytes)}.
          </p>
        )}
      </WhenLoaded>
      <div class="row">
        <a class="button" href="user/export" download="feedlog-export.json">
          Export everything
        </a>
        <a class="button" href="opml" download="feedlog.opml">
          Export OPML
        </a>
        <Button kind="danger" onClick={askToErase}>
          Erase the account
        </Button>
      </div>
    </Section>
  );
}
