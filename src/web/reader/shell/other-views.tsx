import type { VNode } from 'preact';
import { route } from '../../shared/router.js';
import { SettingsPage } from '../account/settings-page.js';
import { Page } from '../parts/page.js';
import { NewRulePage, RulePage } from '../rules/rule-page.js';
import { RulesPage } from '../rules/rules-page.js';
import { ScrapePage } from '../scraping/scrape-page.js';
import { TaskPage } from '../scraping/task-page.js';
import { SharesPage } from '../shares/shares-page.js';
import { AddPage, WelcomePage } from '../sources/add-page.js';
import { ImportPage } from '../sources/import-page.js';
import { SourcePage } from '../sources/source-page.js';
import { SourcesPage } from '../sources/sources-page.js';

/** Every view but the lists and the article. They are loaded together, when the first is wanted. */
export function OtherView(): VNode {
  const [name, id] = route.value.segments;
  if (name === undefined) return <WelcomePage />;
  if (name === 'add') return <AddPage />;
  if (name === 'import' && id) return <ImportPage key={id} id={id} />;
  if (name === 'sources') return id ? <SourcePage key={id} id={id} /> : <SourcesPage />;
  if (name === 'rules' && id === 'new') return <NewRulePage />;
  if (name === 'rules') return id ? <RulePage key={id} id={id} /> : <RulesPage />;
  if (name === 'shares') return <SharesPage />;
  if (name === 'scrape') return id ? <TaskPage key={id} id={id} /> : <ScrapePage />;
  if (name === 'settings') return <SettingsPage />;
  return (
    <Page title="No such page">
      <a href="#/">Go to your unread entries</a>
    </Page>
  );
}
