import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { useLoaded } from '../../shared/api/use-loaded.js';
import { hrefOf } from '../../shared/router.js';
import { Button } from '../../shared/ui/button.js';
import { confirmAction } from '../../shared/ui/dialog.js';
import { Checkbox } from '../../shared/ui/fields.js';
import { notifyFailure } from '../../shared/ui/notices.js';
import { WhenLoaded } from '../../shared/ui/when-loaded.js';
import { api } from '../api/client.js';
import type { Rule, UserSettings } from '../api/types.js';
import { Item, Page, Section } from '../parts/page.js';
import { describeActions, describeConditions, nameOfRule } from './describe-rule.js';

function RuleItem({ rule, onDeleted }: { rule: Rule; onDeleted: () => void }): VNode {
  const name = nameOfRule(rule);
  const trouble = rule.suspended ?? rule.webhookError;
  const remove = (): void =>
    confirmAction({
      title: `Delete “${name}”?`,
      text: 'The marks that it has made stay.',
      verb: 'Delete',
      run: () => api.delete(`rules/${rule.id}`).then(onDeleted),
    });
  const detail = (
    <>
      {rule.name !== null && describeConditions(rule)} → {describeActions(rule)}
      {trouble && <p class="danger-text">{trouble}</p>}
    </>
  );
  return (
    <Item title={<a href={hrefOf(['rules', rule.id])}>{name}</a>} detail={detail}>
      {rule.suspended && <span class="badge warning">stopped</span>}
      <Button icon="trash" label={`Delete ${name}`} onClick={remove} />
    </Item>
  );
}

function Duplicates(): VNode {
  const loaded = useLoaded((signal) => api.get<UserSettings>('user/settings', {}, signal), []);
  // A new key gives a new checkbox, which shows the stored setting again.
  const [failures, setFailures] = useState(0);
  const choose = (mutes: boolean): void =>
    void api.put('user/settings', { duplicates: mutes ? 'read' : 'keep' }).then(loaded.reload, (error: unknown) => {
      notifyFailure(error, 'The setting was not changed.');
      setFailures((count) => count + 1);
    });
  return (
    <Section title="Duplicates">
      <WhenLoaded loaded={loaded}>
        {(settings) => (
          <Checkbox
            key={failures}
            label="Mute an entry that I already have from another source"
            initial={settings.duplicates === 'read'}
            onChange={choose}
          />
        )}
      </WhenLoaded>
    </Section>
  );
}

export function RulesPage(): VNode {
  const loaded = useLoaded((signal) => api.all<Rule>('rules', {}, signal), []);
  const add = (
    <a class="button primary" href="#/rules/new">
      New rule
    </a>
  );
  return (
    <Page
      title="Rules"
      intro="A rule mutes, stars or labels entries as they arrive. A muted entry arrives read."
      actions={add}
    >
      <WhenLoaded loaded={loaded}>
        {(rules) => (
          <ul class="items card">
            {rules.map((rule) => (
              <RuleItem key={rule.id} rule={rule} onDeleted={loaded.reload} />
            ))}
          </ul>
        )}
      </WhenLoaded>
      <Duplicates />
    </Page>
  );
}
