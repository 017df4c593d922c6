import type { VNode } from 'preact';
import type { Share } from '../../../features/sharing/share.contract.js';
import { useLoaded } from '../../shared/api/use-loaded.js';
import { navigate, route } from '../../shared/router.js';
import { Button } from '../../shared/ui/button.js';
import { confirmAction } from '../../shared/ui/dialog.js';
import { Checkbox, Select, TextField } from '../../shared/ui/fields.js';
import { Form, type FormValues } from '../../shared/ui/form.js';
import { WhenLoaded } from '../../shared/ui/when-loaded.js';
import { api } from '../api/client.js';
import { labels } from '../state/catalog.js';
import { describeFilters } from '../lists/describe-filters.js';
import { CopyField } from '../../shared/ui/copy-field.js';
import { Item, Page, Section } from '../parts/page.js';

/** It offers first the list that the user came from, whose filters are in the address. */
function NewShare({ onShared }: { onShared: () => void }): VNode {
  const { query } = route.value;
  const lists = [
    ...(Object.keys(query).length > 0 ? [query] : []),
    { is_starred: 'true' },
    { is_bookmarked: 'true' },
    ...labels.value.map(({ name }) => ({ label: name })),
    {},
  ];
  const choices = new Map(lists.map((filters) => [JSON.stringify(filters), describeFilters(filters)]));
  const share = async (values: FormValues): Promise<void> => {
    const filters = JSON.parse(values.text('filters')) as object;
    await api.post('shares', {
      ...filters,
      name: values.text('name'),
      includePrivate: values.checked('includePrivate'),
    });
    navigate('#/shares', { replace: true });
    onShared();
  };
  return (
    <Form submit="Share" onSubmit={share}>
      <div class="columns">
        <Select label="Entries" name="filters" options={[...choices]} />
        <TextField label="Title of the feed" name="name" autocomplete="off" required />
      </div>
      <Checkbox
        label="Include private entries"
        name="includePrivate"
        hint="Saved pages, imported entries, and those of feeds behind a login."
      />
    </Form>
  );
}

export function SharesPage(): VNode {
  const loaded = useLoaded((signal) => api.all<Share>('shares', {}, signal), []);
  const stop = ({ id, name }: Share): void =>
    confirmAction({
      title: `Stop sharing “${name}”?`,
      text: 'Its address stops working at once, and for good.',
      verb: 'Stop sharing',
      run: () => api.delete(`shares/${id}`).then(loaded.reload),
    });
  return (
    <Page
      title="Shared feeds"
      intro="Any list can be an Atom feed. Whoever has its address can read it, with no account."
    >
      <WhenLoaded loaded={loaded}>
        {(shares) => (
          <>
            <ul class="items card">
              {shares.map((share) => (
                <Item
                  key={share.id}
                  title={share.name}
                  detail={
                    <>
                      {describeFilters(share.filters)}
                      {share.includePrivate && ', private ones too'}
                      <CopyField label={`Address of ${share.name}`} value={share.url} />
                    </>
                  }
                >
                  <Button icon="trash" label={`Stop sharing ${share.name}`} onClick={() => stop(share)} />
                </Item>
              ))}
            </ul>
            <Section
              title="Share a list"
              intro="To share a source, a category or a search, use the menu above its list."
            >
              <NewShare key={shares.length} onShared={loaded.reload} />
            </Section>
          </>
        )}
      </WhenLoaded>
    </Page>
  );
}
