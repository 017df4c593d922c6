import type { VNode } from 'preact';
import { hrefOf, navigate, route } from '../../shared/router.js';
import { Page, Section } from '../parts/page.js';
import { Tabs } from '../parts/tabs.js';
import { AddFeedForm, SavePageForm, WatchPageForm } from './add-forms.js';
import { MoveInForm, UploadForm } from './import-forms.js';

const WAYS = {
  feed: ['A feed', AddFeedForm],
  watch: ['Watch a page', WatchPageForm],
  save: ['Save a page', SavePageForm],
  file: ['A file', UploadForm],
  server: ['Another server', MoveInForm],
} as const;
type Way = keyof typeof WAYS;

export function AddPage(): VNode {
  const { segments, query } = route.value;
  const ways = Object.keys(WAYS) as Way[];
  const way = ways.find((name) => name === segments[1]) ?? 'feed';
  const [, Chosen] = WAYS[way];
  return (
    <Page title="Add">
      <Tabs
        label="What to add"
        tabs={ways.map((name) => [name, WAYS[name][0]])}
        chosen={way}
        onChoose={(name) => navigate(hrefOf(['add', name], query), { replace: true })}
      />
      <div class="card stack">
        <Chosen />
      </div>
    </Page>
  );
}

export function WelcomePage(): VNode {
  return (
    <Page title="Welcome to Feedlog" intro="Add something to read. All three ways stay under the + in the sidebar.">
      <Section title="Add a feed">
        <AddFeedForm />
      </Section>
      <Section title="Upload your subscriptions">
        <UploadForm />
      </Section>
      <Section title="Move in from another server">
        <MoveInForm />
      </Section>
    </Page>
  );
}
