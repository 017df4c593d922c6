import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { useLoaded } from '../../shared/api/use-loaded.js';
import { formatDateTime, formatRelative } from '../../shared/format/time.js';
import { hrefOf } from '../../shared/router.js';
import { Button } from '../../shared/ui/button.js';
import { Checkbox, TextField } from '../../shared/ui/fields.js';
import { Form, type FormValues } from '../../shared/ui/form.js';
import { notify } from '../../shared/ui/notices.js';
import { WhenLoaded } from '../../shared/ui/when-loaded.js';
import { api } from '../api/client.js';
import type { HistoryItem, Source } from '../api/types.js';
import { loadCatalog } from '../state/catalog.js';
import { PagedTimeline } from '../history/paged-timeline.js';
import { refreshSource } from '../lists/refresh.js';
import { AddressField } from '../parts/address-field.js';
import { Page, Section } from '../parts/page.js';
import { StageFields } from '../parts/stage-fields.js';
import { hostOf, NEW_TAB, webAddress } from '../text/links.js';
import { CategoryField, chosenCategory, filledIn, LoginFields, SelectorField } from './source-fields.js';
import { unsubscribe } from './unsubscribe.js';

const SENT_ONCE = '[name=username], [name=password], [name=cookie], [name=forget]';

/** Only what changed is sent. An untouched name, for one, then goes on following the feed's title. */
async function changesTo(source: Source, values: FormValues): Promise<object> {
  const fields = {
    name: values.text('name').trim() || null,
    url: values.text('url').trim(),
    ...(source.kind !== 'feed' && { selector: values.text('selector').trim() || null }),
    category: await chosenCategory(values),
    fullText: values.checked('fullText'),
    stages: values.list('stages'),
    paused: values.checked('paused'),
    pollMinutes: values.number('pollMinutes'),
    userAgent: values.text('userAgent').trim() || null,
  };
  const changed = Object.entries(fields).filter(
    ([name, value]) => JSON.stringify(value) !== JSON.stringify(source[name as keyof typeof fields]),
  );
  return {
    ...Object.fromEntries(changed),
    ...(values.checked('forget') && { username: null, password: null, cookie: null }),
    ...filledIn(values, ['username', 'password', 'cookie']),
  };
}

function SettingsForm({ source, onSaved }: { source: Source; onSaved: () => void }): VNode {
  const [fullText, setFullText] = useState(source.fullText);
  const save = async (values: FormValues): Promise<void> => {
    await api.put(`source/${source.id}`, await changesTo(source, values));
    // Left in the form, a password would be sent again with the next change, which may be to another site's address.
    for (const field of values.form.querySelectorAll<HTMLInputElement>(SENT_ONCE))
      Object.assign(field, field.type === 'checkbox' ? { checked: false } : { value: '' });
    await loadCatalog();
    onSaved();
    notify('Saved.');
  };
  return (
    <Form submit="Save" onSubmit={save}>
      <div class="columns">
        <TextField label="Name" name="name" defaultValue={source.name} hint="Empty it to follow the feed's title." />
        <CategoryField initial={source.category} />
      </div>
      <AddressField label="Address" defaultValue={source.url} />
      {source.kind !== 'feed' && <SelectorField kind={source.kind} initial={source.selector} />}
      <Checkbox label="Fetch each new entry's full text" name="fullText" initial={fullText} onChange={setFullText} />
      {fullText && <StageFields legend="From the full text, also work out" chosen={source.stages} />}
      <Checkbox
        label="Paused"
        name="paused"
        initial={source.paused}
        hint="It keeps its entries, and gets no new ones."
      />
      <details>
        <summary>How it is fetched</summary>
        <div class="stack details-body">
          <div class="columns">
            <TextField
              label="Minutes between checks"
              name="pollMinutes"
              type="number"
              min={15}
              placeholder="Automatic"
              defaultValue={String(source.pollMinutes ?? '')}
            />
            <TextField
              label="User agent"
              name="userAgent"
              placeholder="Feedlog's own"
              defaultValue={source.userAgent ?? ''}
            />
          </div>
          <LoginFields />
          <TextField
            label="Cookie"
            name="cookie"
            autocomplete="off"
            hint="A stored login or cookie is never shown. Empty fields keep it."
          />
          <Checkbox label="Remove the stored login and cookie" name="forget" />
        </div>
      </details>
    </Form>
  );
}

function Status({ source }: { source: Source }): VNode {
  const { description, error, failingSince, lastFetchedAt, nextFetchAt } = source;
  const site = webAddress(source.siteUrl);
  return (
    <>
      {description && <p dir="auto">{description}</p>}
      <p class="muted small">
        {lastFetchedAt ? `Last checked: ${formatRelative(lastFetchedAt)}. ` : 'Not checked yet. '}
        {nextFetchAt && `Next check: ${formatRelative(nextFetchAt)}. `}
        {site && (
          <a href={site} {...NEW_TAB}>
            {hostOf(site)}
          </a>
        )}
      </p>
      {error && (
        <p class="callout danger">
          {failingSince && `Failing since ${formatDateTime(failingSince)}. `}
          {error}
        </p>
      )}
    </>
  );
}

export function SourcePage({ id }: { id: string }): VNode {
  const path = `source/${encodeURIComponent(id)}`;
  const loaded = useLoaded((signal) => api.get<Source>(path, {}, signal), [id]);
  const actions = loaded.value && (
    <>
      <a class="button" href={hrefOf(['source', id], { show: 'all' })}>
        Entries
      </a>
      <Button onClick={() => refreshSource(id).finally(loaded.reload)}>Check now</Button>
    </>
  );
  return (
    <Page title={loaded.value?.name ?? 'Source'} actions={actions}>
      <WhenLoaded loaded={loaded}>
        {(source) => (
          <>
            <Status source={source} />
            <Section title="Settings">
              <SettingsForm source={source} onSaved={loaded.reload} />
            </Section>
            <Section title="History">
              <PagedTimeline path={`${path}/history`} version={source} shows={isAboutSource} />
            </Section>
            <div>
              <Button kind="danger" onClick={() => unsubscribe(source, '#/sources')}>
                Unsubscribe
              </Button>
            </div>
          </>
        )}
      </WhenLoaded>
    </Page>
  );
}

/** Each entry has a history of its own. */
function isAboutSource({ type }: HistoryItem): boolean {
  return !/^Entr(y|ies)/.test(type);
}
