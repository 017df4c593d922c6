import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { useLoaded } from '../../shared/api/use-loaded.js';
import { formatCount } from '../../shared/format/numbers.js';
import { navigate, route } from '../../shared/router.js';
import { Checkbox, TextField } from '../../shared/ui/fields.js';
import { Form, type FormValues } from '../../shared/ui/form.js';
import { notify, notifyFailure } from '../../shared/ui/notices.js';
import { WhenLoaded } from '../../shared/ui/when-loaded.js';
import { api } from '../api/client.js';
import type { Applied, Rule } from '../api/types.js';
import { Page } from '../parts/page.js';
import { ConditionFields, type Conditions, conditionsIn } from './condition-fields.js';
import { MatchCount, Matches, usePreview } from './preview.js';

const FLAG_ACTIONS = { read: 'Mute', star: 'Star', bookmark: 'Read later' };

type Draft = Conditions & Partial<Rule>;

async function applyToOldEntries(id: string): Promise<void> {
  const { matched, operation } = await api.post<Applied>(`rules/${id}/apply`);
  notify(`The rule was applied to ${formatCount(matched, 'entry', 'entries')}.`, {
    label: 'Undo',
    run: () => api.post(`operations/${operation}/undo`),
  });
}

async function save(id: string | undefined, values: FormValues): Promise<void> {
  const actions = {
    ...Object.fromEntries(values.list('actions').map((action) => [action, true])),
    label: values.text('label').trim() || null,
    webhook: values.text('webhook').trim() || null,
  };
  const body = { name: values.text('name').trim() || null, ...conditionsIn(values), actions };
  const rule = await (id ? api.put<Rule>(`rules/${id}`, body) : api.post<Rule>('rules', body));
  if (values.checked('apply'))
    await applyToOldEntries(rule.id).catch((error: unknown) =>
      notifyFailure(error, 'The rule is saved, but was not applied.'),
    );
  navigate('#/rules', { replace: true });
}

function RuleForm({ rule }: { rule: Draft }): VNode {
  const { id, name, actions = { read: true }, q, pattern, except, source, category, suspended } = rule;
  const [conditions, setConditions] = useState<Conditions>({ q, pattern, except, source, category });
  const preview = usePreview(conditions);
  return (
    <>
      {suspended && <p class="callout warning">{suspended} Save the rule to start it again.</p>}
      <div class="card">
        <Form
          submit="Save"
          onSubmit={(values) => save(id, values)}
          onInput={(values) => setConditions(conditionsIn(values))}
          onCancel={() => navigate('#/rules', { replace: true })}
        >
          <ConditionFields initial={rule} />
          <MatchCount preview={preview} />
          <fieldset>
            <legend>Do this with each</legend>
            <div class="choices">
              {Object.entries(FLAG_ACTIONS).map(([action, title]) => (
                <Checkbox
                  key={action}
                  label={title}
                  name="actions"
                  value={action}
                  initial={actions[action as keyof typeof FLAG_ACTIONS]}
                />
              ))}
            </div>
          </fieldset>
          <div class="columns">
            <TextField label="Give it the label" name="label" defaultValue={actions.label ?? ''} autocomplete="off" />
            <TextField label="Call the webhook" name="webhook" type="url" defaultValue={actions.webhook ?? ''} />
            <TextField
              label="Name of the rule"
              name="name"
              defaultValue={name ?? ''}
              placeholder="Optional"
              autocomplete="off"
            />
          </div>
          <Checkbox label="Also apply it to the entries that I have" name="apply" />
        </Form>
      </div>
      <Matches preview={preview} />
    </>
  );
}

/** It begins with the search, source or category that the page's address names. */
export function NewRulePage(): VNode {
  const { q = null, source = null, category } = route.value.query;
  return (
    <Page title="New rule">
      <RuleForm rule={{ q, source, category: Number(category) || null, pattern: null, except: [] }} />
    </Page>
  );
}

export function RulePage({ id }: { id: string }): VNode {
  const loaded = useLoaded((signal) => api.get<Rule>(`rules/${encodeURIComponent(id)}`, {}, signal), [id]);
  return (
    <Page title={loaded.value?.name ?? 'Rule'}>
      <WhenLoaded loaded={loaded}>{(rule) => <RuleForm rule={rule} />}</WhenLoaded>
    </Page>
  );
}
