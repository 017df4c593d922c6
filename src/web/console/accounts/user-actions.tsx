import type { ManagedUser } from '../../../features/accounts/account/storage.contract.js';
import type { Invitation } from '../../../features/accounts/sign-up/invitation.contract.js';
import { formatDateTime } from '../../shared/format/time.js';
import { CopyField } from '../../shared/ui/copy-field.js';
import { closeDialog, confirmAction, openDialog } from '../../shared/ui/dialog.js';
import { TextField } from '../../shared/ui/fields.js';
import { Form, type FormValues } from '../../shared/ui/form.js';
import { notify } from '../../shared/ui/notices.js';
import { admin } from '../server/admin.js';

const MIB = 2 ** 20;

const pathOf = ({ id }: ManagedUser): string => `admin/users/${id}`;

export async function invite(): Promise<void> {
  const { url, expiresAt } = await admin.post<Invitation>('admin/invitations');
  openDialog(
    'Invitation',
    <>
      <p>
        Send this address to the person you invite. It makes one account, until {formatDateTime(expiresAt)}, and is
        shown only now.
      </p>
      <CopyField label="Address of the invitation" value={url} />
    </>,
  );
}

export async function setDisabled(user: ManagedUser, disabled: boolean): Promise<void> {
  await admin.put(pathOf(user), { disabled });
  notify(`${user.username} is ${disabled ? 'disabled' : 'enabled'}.`);
}

export function askForQuota(user: ManagedUser, onChange: () => void): void {
  const save = async (values: FormValues): Promise<void> => {
    const size = values.number('size');
    await admin.put(pathOf(user), { quotaBytes: size === null ? null : Math.round(size * MIB) });
    closeDialog();
    onChange();
  };
  openDialog(
    `Quota of ${user.username}`,
    <Form submit="Save" onSubmit={save} onCancel={closeDialog}>
      <TextField
        label="MiB"
        hint="Leave it empty for the server's USER_QUOTA_MB."
        name="size"
        type="number"
        min={0}
        step="any"
        defaultValue={String(user.quotaBytes / MIB)}
      />
    </Form>,
  );
}

export function askForPassword({ username }: ManagedUser): void {
  const save = async (values: FormValues): Promise<void> => {
    await admin.post('resetpassword', { username, password: values.text('password') });
    closeDialog();
    notify(`${username} has a new password.`);
  };
  openDialog(
    `Password of ${username}`,
    <Form submit="Reset the password" danger onSubmit={save} onCancel={closeDialog}>
      <input hidden readOnly autocomplete="username" value={username} />
      <TextField
        label="New password"
        hint="This ends the user's logins and API keys."
        name="password"
        type="password"
        autocomplete="new-password"
        minLength={8}
        required
      />
    </Form>,
  );
}

export function askToErase(user: ManagedUser, onChange: () => void): void {
  confirmAction({
    title: `Delete ${user.username}?`,
    text: 'This erases the account with its sources, flags, comments and tasks. It cannot be undone.',
    verb: 'Delete for good',
    run: () => admin.delete(pathOf(user)).then(onChange),
  });
}
