import type { VNode } from 'preact';
import type { ApiKeyView, NewApiKey } from '../../../features/accounts/api-keys/api-key.contract.js';
import { useLoaded } from '../../shared/api/use-loaded.js';
import { formatDate, formatRelative } from '../../shared/format/time.js';
import { Button } from '../../shared/ui/button.js';
import { closeDialog, confirmAction, openDialog } from '../../shared/ui/dialog.js';
import { Select, TextField } from '../../shared/ui/fields.js';
import { Form, type FormValues } from '../../shared/ui/form.js';
import { WhenLoaded } from '../../shared/ui/when-loaded.js';
import { api } from '../api/client.js';
import { endOf } from '../lists/view.js';
import { CopyField } from '../../shared/ui/copy-field.js';
import { Item, Section } from '../parts/page.js';

const SCOPES: Record<ApiKeyView['scope'], string> = { all: 'Everything', read: 'Only read', scrape: 'Only scrape' };

function askForKey(onMade: () => void): void {
  const make = async (values: FormValues): Promise<void> => {
    const expiresAt = values.text('expires') ? endOf(values.text('expires')) : undefined;
    const { token } = await api.post<NewApiKey>('apikeys', {
      name: values.text('name'),
      scope: values.text('scope'),
      expiresAt,
    });
    onMade();
    openDialog(
      'Your new key',
      <>
        <p>Copy it now. It is not shown again.</p>
        <CopyField label="API key" value={token} />
      </>,
    );
  };
  openDialog(
    'New API key',
    <Form submit="Make the key" onSubmit={make} onCancel={closeDialog}>
      <TextField label="Name" name="name" autocomplete="off" required />
      <div class="columns">
        <Select label="It may do" name="scope" options={Object.entries(SCOPES)} />
        <TextField label="Last day, if any" name="expires" type="date" />
      </div>
    </Form>,
  );
}

function detailOf({ scope, lastUsedAt, expiresAt }: ApiKeyView): string {
  const used = lastUsedAt ? `used ${formatRelative(lastUsedAt)}` : 'not used yet';
  return [SCOPES[scope], used, expiresAt && `until ${formatDate(expiresAt)}`].filter(Boolean).join(' · ');
}

/** They are loaded again when `version` changes. */
export function ApiKeys({ version }: { version: number }): VNode {
  const loaded = useLoaded((signal) => api.all<ApiKeyView>('apikeys', {}, signal), [version]);
  const revoke = ({ id, name }: ApiKeyView): void =>
    confirmAction({
      title: `Revoke “${name}”?`,
      text: 'Whatever uses this key stops working at once.',
      verb: 'Revoke',
      run: () => api.delete(`apikeys/${id}`).then(loaded.reload),
    });
  const intro = (
    <>
      For scripts that use <a href="docs">the API</a>. A feed reader app takes this server's address, your username, and
      your password or a key.
    </>
  );
  return (
    <Section title="API keys" intro={intro}>
      <WhenLoaded loaded={loaded}>
        {(keys) => (
          <ul class="items">
            {keys.map((key) => (
              <Item key={key.id} title={key.name} detail={detailOf(key)}>
                <Button icon="trash" label={`Revoke ${key.name}`} onClick={() => revoke(key)} />
              </Item>
            ))}
          </ul>
        )}
      </WhenLoaded>
      <div>
        <Button onClick={() => askForKey(loaded.reload)}>New key</Button>
      </div>
    </Section>
  );
}
