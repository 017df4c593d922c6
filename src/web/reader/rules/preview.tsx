import type { VNode } from 'preact';
import { messageOf } from '../../shared/api/errors.js';
import { type Loaded, useLoaded } from '../../shared/api/use-loaded.js';
import { formatCount } from '../../shared/format/numbers.js';
import { formatRelative } from '../../shared/format/time.js';
import { api } from '../api/client.js';
import type { Entry } from '../api/types.js';
import { Item, Section } from '../parts/page.js';
import { sourcesById } from '../state/catalog.js';
import { timeOf, titleOf } from '../state/entries.js';
import type { Conditions } from './condition-fields.js';

const TYPING_PAUSE_MS = 250;

interface Preview {
  matched: number;
  items: Entry[];
}

/** The entries that a rule would have matched, while the user types it. */
export function usePreview(conditions: Conditions): Loaded<Preview> {
  return useLoaded(
    async (signal) => {
      await new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE_MS));
      return api.send<Preview>('POST', 'rules/preview?limit=10&content=false', { body: conditions, signal });
    },
    [conditions],
  );
}

export function MatchCount({ preview: { value, error } }: { preview: Loaded<Preview> }): VNode {
  const count = value ? `It matches ${formatCount(value.matched, 'entry', 'entries')} that you have.` : 'Looking…';
  return (
    <p role="status" class={error === undefined ? 'callout accent' : 'callout warning'}>
      {error === undefined ? count : messageOf(error)}
    </p>
  );
}

export function Matches({ preview: { value } }: { preview: Loaded<Preview> }): VNode | null {
  if (!value?.matched) return null;
  return (
    <Section title="The newest matches">
      <ul class="items">
        {value.items.map((entry) => {
          const facts = [sourcesById.value.get(entry.source ?? '')?.name, formatRelative(timeOf(entry))];
          return <Item key={entry.id} title={<bdi>{titleOf(entry)}</bdi>} detail={facts.filter(Boolean).join(' · ')} />;
        })}
      </ul>
    </Section>
  );
}
