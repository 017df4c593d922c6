import type { VNode } from 'preact';
import { closeDialog, openDialog } from '../../shared/ui/dialog.js';
import { Checkbox, TextField } from '../../shared/ui/fields.js';
import { Form, type FormValues } from '../../shared/ui/form.js';
import type { Entry } from '../api/types.js';
import { labels } from '../state/catalog.js';
import { mark } from '../state/marks.js';

function LabelsForm({ entry }: { entry: Entry }): VNode {
  const names = [...new Set([...labels.value.map(({ name }) => name), ...entry.labels])];
  const save = (values: FormValues): void => {
    const chosen = [...values.list('labels'), values.text('new').trim()].filter(Boolean);
    mark(entry.id, { labels: [...new Set(chosen)] });
    closeDialog();
  };
  return (
    <Form submit="Save" onSubmit={save} onCancel={closeDialog}>
      <TextField label="New label" name="new" maxLength={200} autocomplete="off" />
      {names.length > 0 && (
        <fieldset>
          <legend>Your labels</legend>
          <div class="choices">
            {names.map((name) => (
              <Checkbox key={name} label={name} name="labels" value={name} initial={entry.labels.includes(name)} />
            ))}
          </div>
        </fieldset>
      )}
    </Form>
  );
}

export function editLabels(entry: Entry): void {
  openDialog('Labels', <LabelsForm entry={entry} />);
}
