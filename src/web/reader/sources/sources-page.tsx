import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { formatCount } from '../../shared/format/numbers.js';
import { formatRelative } from '../../shared/format/time.js';
import { hrefOf, navigate, route } from '../../shared/router.js';
import { TextField } from '../../shared/ui/fields.js';
import type { Source } from '../api/types.js';
import { categories, sources } from '../state/catalog.js';
import { GrowingList } from '../parts/growing-list.js';
import { Item, Page, Section } from '../parts/page.js';
import { SourceIcon } from '../parts/source-icon.js';
import { Tabs } from '../parts/tabs.js';
import { hostOf } from '../text/links.js';
import { CategorySection, LabelSection } from './names.js';

function SourceItem({ source }: { source: Source }): VNode {
  const { id, name, url, error, lastFetchedAt, paused } = source;
  const category = categories.value.find((category) => category.id === source.category)?.name;
  const fetched = lastFetchedAt ? `checked ${formatRelative(lastFetchedAt)}` : 'not checked yet';
  return (
    <Item
      title={
        <>
          <SourceIcon source={source} />
          <a href={hrefOf(['sources', id])}>
            <bdi>{name}</bdi>
          </a>
        </>
      }
      detail={
        error ? <span class="danger-text">{error}</span> : [category, hostOf(url), fetched].filter(Boolean).join(' · ')
      }
    >
      {paused && <span class="badge">paused</span>}
    </Item>
  );
}

function SourceSection(): VNode {
  const [filter, setFilter] = useState('');
  const matching = sources.value.filter(({ name, url }) =>
    `${name} ${url}`.toLowerCase().includes(filter.toLowerCase()),
  );
  const failingFirst = matching.toSorted((a, b) => Number(b.error !== null) - Number(a.error !== null));
  return (
    <Section
      title={formatCount(sources.value.length, 'source')}
      intro={sources.value.length > 0 && 'Choose one for its settings and history.'}
    >
      {sources.value.length > 10 && (
        <TextField
          label="Find a source"
          type="search"
          onInput={({ currentTarget }) => setFilter(currentTarget.value)}
        />
      )}
      <ul class="items">
        <GrowingList items={failingFirst} render={(source) => <SourceItem key={source.id} source={source} />} />
      </ul>
    </Section>
  );
}

const SECTIONS = {
  sources: ['Sources', SourceSection],
  categories: ['Categories', CategorySection],
  labels: ['Labels', LabelSection],
} as const;
type SectionName = keyof typeof SECTIONS;

export function SourcesPage(): VNode {
  const names = Object.keys(SECTIONS) as SectionName[];
  const chosen = names.find((name) => name === route.value.query.show) ?? 'sources';
  const [, Chosen] = SECTIONS[chosen];
  const actions = (
    <>
      <a class="button" href="opml" download="feedlog.opml">
        Export OPML
      </a>
      <a class="button primary" href="#/add">
        Add
      </a>
    </>
  );
  return (
    <Page title="Sources" actions={actions}>
      <Tabs
        label="What to manage"
        tabs={names.map((name) => [name, SECTIONS[name][0]])}
        chosen={chosen}
        onChoose={(show) => navigate(hrefOf(['sources'], { show }), { replace: true })}
      />
      <Chosen />
    </Page>
  );
}
