import type { VNode } from 'preact';
import type { ImportResult } from '../../../features/reading/subscriptions/subscription.contract.js';
import { formatCount } from '../../shared/format/numbers.js';
import { hrefOf, navigate } from '../../shared/router.js';
import { openDialog } from '../../shared/ui/dialog.js';
import { TextField } from '../../shared/ui/fields.js';
import { Form, type FormValues } from '../../shared/ui/form.js';
import { notify } from '../../shared/ui/notices.js';
import { api } from '../api/client.js';
import { loadCatalog } from '../state/catalog.js';
import { AddressField, typedAddress } from '../parts/address-field.js';
import { Skipped } from './skipped.js';

async function startImport(path: string, body: object): Promise<void> {
  const { id } = await api.post<{ id: string }>(path, body);
  navigate(hrefOf(['import', id]));
}

/** OPML holds only addresses, so the sources exist at once and there is no progress to show. */
async function importOpml(file: File): Promise<void> {
  const { added, skipped } = await api.post<ImportResult>('opml', new Blob([file], { type: 'text/x-opml' }));
  await loadCatalog();
  navigate('#/');
  const summary = `Added ${formatCount(added, 'source')}`;
  if (skipped.length > 0) openDialog(`${summary}, and left out ${skipped.length}`, <Skipped skipped={skipped} />);
  else notify(`${summary}. Entries appear as they are fetched.`);
}

export function UploadForm(): VNode {
  const upload = (values: FormValues): Promise<void> => {
    const file = values.file('file');
    if (/\.(opml|xml)$/i.test(file.name)) return importOpml(file);
    return startImport('import/file', new Blob([file], { type: 'application/octet-stream' }));
  };
  return (
    <Form submit="Upload" onSubmit={upload}>
      <TextField
        label="File"
        name="file"
        type="file"
        hint="OPML, or the export of another reader or of Feedlog."
        required
      />
    </Form>
  );
}

export function MoveInForm(): VNode {
  const moveIn = (values: FormValues): Promise<void> =>
    startImport('import', {
      url: typedAddress(values),
      username: values.text('username'),
      password: values.text('password'),
    });
  return (
    <Form submit="Move in" onSubmit={moveIn}>
      <AddressField
        label="Server"
        hint="Miniflux, FreshRSS or any other with the Google Reader API. Your sources, stars and read marks come along."
      />
      <div class="columns">
        <TextField label="Username there" name="username" autocomplete="off" autocapitalize="none" required />
        <TextField label="API password there" name="password" type="password" autocomplete="new-password" required />
      </div>
    </Form>
  );
}
