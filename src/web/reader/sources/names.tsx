import type { VNode } from 'preact';
import { formatCount } from '../../shared/format/numbers.js';
import { Button } from '../../shared/ui/button.js';
import { closeDialog, confirmAction, openDialog } from '../../shared/ui/dialog.js';
import { TextField } from '../../shared/ui/fields.js';
import { Form } from '../../shared/ui/form.js';
import { Menu } from '../../shared/ui/menu.js';
import { api } from '../api/client.js';
import { categories, labels, loadCatalog, sourcesIn } from '../state/catalog.js';
import { Item, Section } from '../parts/page.js';

function askForName(title: string, initial: string, save: (body: { name: string }) => Promise<void>): void {
  const submit = async (name: string): Promise<void> => {
    await save({ name });
    await loadCatalog();
    closeDialog();
  };
  openDialog(
    title,
    <Form submit="Save" onSubmit={(values) => submit(values.text('name'))} onCancel={closeDialog}>
      <TextField label="Name" name="name" defaultValue={initial} autocomplete="off" required />
    </Form>,
  );
}

interface NamedItemProps {
  name: string;
  detail: string;
  path: string;
  /** What deleting it does. */
  consequence: string;
}

function NamedItem({ name, detail, path, consequence }: NamedItemProps): VNode {
  const remove = (): void =>
    confirmAction({
      title: `Delete “${name}”?`,
      text: consequence,
      verb: 'Delete',
      run: () => api.delete(path).then(loadCatalog),
    });
  return (
    <Item title={<bdi>{name}</bdi>} detail={detail}>
      <Menu
        label={`Change ${name}`}
        items={[
          ['Rename…', () => askForName(`Rename “${name}”`, name, (body) => api.put(path, body))],
          ['Delete…', remove],
        ]}
      />
    </Item>
  );
}

export function CategorySection(): VNode {
  return (
    <Section title="Categories">
      <ul class="items">
        {categories.value.map(({ id, name }) => (
          <NamedItem
            key={id}
            name={name}
            detail={formatCount(sourcesIn(id).length, 'source')}
            path={`category/${id}`}
            consequence="Its sources stay, without a category."
          />
        ))}
      </ul>
      <div>
        <Button onClick={() => askForName('New category', '', (body) => api.post('category', body))}>
          New category
        </Button>
      </div>
    </Section>
  );
}

export function LabelSection(): VNode {
  return (
    <Section title="Labels" intro="A label begins when you give it to an entry.">
      <ul class="items">
        {labels.value.map(({ name, entries }) => (
          <NamedItem
            key={name}
            name={name}
            detail={formatCount(entries, 'entry', 'entries')}
            path={`labels/${encodeURIComponent(name)}`}
            consequence="It is taken off all its entries."
          />
        ))}
      </ul>
    </Section>
  );
}
