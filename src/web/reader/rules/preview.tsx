import type { VNode } from 'preact';
import { messageOf } from '../../shared/api/errors.js';
import { useLoaded } from '../../shared/api/use-loaded.js';
import { formatCount } from '../../shared/format/numbers.js';
import { formatRelative } from '../../shared/format/time.js';
import { api } from '../api/client.js';
import type { Entry } from '../api/types.js';
import { Item, Section } from '../parts/page.js';
import { sourcesById } from '../state/catalog.js';
import { timeOf, titleOf } from '../state/entries.js';
import type { Conditions } from './condition-fields.js';

const TYPING_PAUSE_MS = 250;

async function preview(conditions: Conditions, signal: AbortSignal): Promise<{ matched: number; items: Entry[] }> {
  await new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE_MS));
  return api.send('POST', 'rules/preview?limit=10&content=false', { body: conditions, signal });
}

/** The entries that a rule would have matched, while the user types it. */
export function Preview({ conditions }: { conditions: Conditions }): VNode {
  const { value, error } = useLoaded((signal) => preview(conditions, signal), [conditions]);
  const summary = value ? `It matches ${formatCount(value.matched, 'entry', 'entries')} that you have.` : 'Looking…';
  return (
    <Section title="Preview">
      <p role="status" class={error === undefined ? 'muted' : 'callout warning'}>
        {error === undefined ? summary : messageOf(error)}
      </p>
      <ul class="items">
        {value?.items.map((entry) => (
          <Item
            key={entry.id}
            title={<bdi>{titleOf(entry)}</bdi>}
            detail={[sourcesById.value.get(entry.source ?? '')?.name, formatRelative(timeOf(entry))]
              .filter(Boolean)
              .join(' · ')}
          />
        ))}
      </ul>
    </Section>
  );
}
