import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { hrefOf, navigate, route } from '../../shared/router.js';
import { Checkbox, Select } from '../../shared/ui/fields.js';
import { Form, type FormValues } from '../../shared/ui/form.js';
import { api } from '../api/client.js';
import type { Entry, Source } from '../api/types.js';
import { loadCatalog } from '../state/catalog.js';
import { AddressField, typedAddress } from '../parts/address-field.js';
import { CategoryField, chosenCategory, filledIn, LoginFields, SelectorField } from './source-fields.js';

async function subscribe(values: FormValues, fields: object): Promise<void> {
  const { id } = await api.post<Source>('source', { ...fields, category: await chosenCategory(values) });
  await loadCatalog();
  navigate(hrefOf(['source', id]));
}

export function AddFeedForm(): VNode {
  const add = (values: FormValues): Promise<void> =>
    subscribe(values, {
      url: typedAddress(values),
      fullText: values.checked('fullText'),
      ...filledIn(values, ['username', 'password']),
    });
  return (
    <Form submit="Subscribe" onSubmit={add}>
      <AddressField label="Address" hint="Of a feed, or of a site that has one." defaultValue={route.value.query.url} />
      <details>
        <summary>Category, full text and login</summary>
        <div class="stack details-body">
          <CategoryField />
          <Checkbox label="Fetch each entry's full text" name="fullText" hint="For a feed that gives only summaries." />
          <LoginFields />
        </div>
      </details>
    </Form>
  );
}

export function WatchPageForm(): VNode {
  const [kind, setKind] = useState('page');
  const add = (values: FormValues): Promise<void> =>
    subscribe(values, { url: typedAddress(values), kind, ...filledIn(values, ['selector']) });
  return (
    <Form submit="Watch" onSubmit={add}>
      <AddressField label="Address" hint="Of a page that has no feed." defaultValue={route.value.query.url} />
      <Select
        label="Make an entry for"
        options={[
          ['page', 'Each change in the text'],
          ['links', 'Each new link'],
        ]}
        onChange={setKind}
      />
      <SelectorField kind={kind} />
      <CategoryField />
    </Form>
  );
}

export function SavePageForm(): VNode {
  const save = async (values: FormValues): Promise<void> => {
    const { id } = await api.post<Entry>('userfeeds', { url: typedAddress(values) });
    navigate(hrefOf(['bookmarks'], { entry: id }));
  };
  return (
    <Form submit="Save" onSubmit={save}>
      <AddressField
        label="Address"
        hint="The page's text is kept under “Read later”."
        defaultValue={route.value.query.url}
      />
    </Form>
  );
}
