import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Select, TextField } from '../../shared/ui/fields.js';
import type { FormValues } from '../../shared/ui/form.js';
import { api } from '../api/client.js';
import type { Category } from '../api/types.js';
import { categories, loadCatalog } from '../state/catalog.js';

const NEW = 'new';

export function CategoryField({ initial }: { initial?: number | null }): VNode {
  const [isNew, setIsNew] = useState(false);
  const existing = categories.value.map(({ id, name }) => [id, name] as const);
  return (
    <>
      <Select
        label="Category"
        name="category"
        options={[['', 'None'], ...existing, [NEW, 'A new category…']]}
        initial={initial}
        onChange={(value) => setIsNew(value === NEW)}
      />
      {isNew && <TextField label="Name of the category" name="newCategory" required />}
    </>
  );
}

/** The id of the category that `CategoryField` names. A new one is made first. */
export async function chosenCategory(values: FormValues): Promise<number | null> {
  if (values.text('category') !== NEW) return values.number('category');
  const name = values.text('newCategory').trim();
  // An earlier try may have made it, and then failed at the source.
  const existing = categories.value.find((category) => category.name === name);
  const { id } = existing ?? (await api.post<Category>('category', { name }));
  await loadCatalog();
  return id;
}

export function SelectorField({ kind, initial }: { kind: string; initial?: string | null }): VNode {
  return (
    <TextField
      label="CSS selector"
      name="selector"
      defaultValue={initial ?? ''}
      autocapitalize="none"
      required={kind === 'links'}
      hint={
        kind === 'links'
          ? 'Which links count, such as “main h2 a”.'
          : "Leave it empty to watch the page's main content."
      }
    />
  );
}

export function LoginFields(): VNode {
  return (
    <div class="columns">
      <TextField label="Feed's username" name="username" autocomplete="off" autocapitalize="none" />
      <TextField label="Feed's password" name="password" type="password" autocomplete="new-password" />
    </div>
  );
}

/** The fields among `names` that are not empty. */
export function filledIn(values: FormValues, names: string[]): Record<string, string> {
  return Object.fromEntries(names.filter((name) => values.text(name)).map((name) => [name, values.text(name)]));
}
