import type { VNode } from 'preact';
import { formatDate } from '../../shared/format/time.js';
import { hrefOf } from '../../shared/router.js';
import { Icon } from '../../shared/ui/icon.js';
import { Failure } from '../../shared/ui/when-loaded.js';
import { awaitsFirstFetch, sourcesById } from '../state/catalog.js';
import { restart } from './current-list.js';
import type { EntryList } from './entry-list.js';
import { EntryRows } from './entry-rows.js';
import { ListHeader } from './list-header.js';
import { endOf, filtersOf, hrefOfView } from './view.js';
import './lists.css';

const HOW_TO_FILL = {
  starred: 'Star an entry to keep it for good.',
  bookmarks: 'Entries that you mark for later, and pages that you save, are listed here.',
};

function Empty({ list: { view, state } }: { list: EntryList }): VNode {
  const source = view.kind === 'source' ? sourcesById.value.get(view.id ?? '') : undefined;
  const onlyUnread = filtersOf(view).is_read === false;
  if (view.kind === 'unread' && !view.on && !view.q && state.value !== 'offline' && awaitsFirstFetch.value)
    return <p class="empty">Fetching your new sources…</p>;
  const all = hrefOfView(view.id === undefined ? { ...view, kind: 'all' } : { ...view, show: 'all' });
  let text = onlyUnread && !view.on ? 'You have read everything here.' : 'No entries.';
  if (view.q) text = 'No entry matches this search.';
  if (source && !source.lastFetchedAt && !source.error) text = 'This source has yet to be fetched.';
  if (state.value === 'offline') text = 'No entry of this list is on this device.';
  const advice = view.q || view.on ? undefined : HOW_TO_FILL[view.kind as keyof typeof HOW_TO_FILL];
  return (
    <div class="empty">
      <Icon name={view.q ? 'search' : onlyUnread ? 'check' : 'list'} />
      <p>{text}</p>
      {advice && <p class="small">{advice}</p>}
      {onlyUnread && <a href={all}>Show read entries</a>}
    </div>
  );
}

function Notes({ list: { view } }: { list: EntryList }): VNode {
  const source = view.kind === 'source' ? sourcesById.value.get(view.id ?? '') : undefined;
  return (
    <>
      {view.on && !Number.isNaN(Date.parse(endOf(view.on))) && (
        <p class="callout accent">
          As it was on {formatDate(endOf(view.on))}. <a href={hrefOfView({ ...view, on: undefined })}>Back to today</a>
        </p>
      )}
      {source?.error && (
        <p class="callout warning">
          {source.error} <a href={hrefOf(['sources', source.id])}>Source settings</a>
        </p>
      )}
    </>
  );
}

function NewEntries({ list }: { list: EntryList }): VNode {
  return (
    <div class="new-entries" role="status">
      {list.newEntries.value > 0 && (
        <button type="button" class="primary" onClick={() => void restart(list)}>
          <Icon name="up" /> Show new entries
        </button>
      )}
    </div>
  );
}

function Body({ list }: { list: EntryList }): VNode {
  if (list.ids.value.length > 0) return <EntryRows list={list} />;
  if (list.error.value !== undefined) return <Failure error={list.error.value} retry={() => list.reload()} />;
  return list.state.value === 'loading' ? <p class="loading empty">Loading…</p> : <Empty list={list} />;
}

/** With `covered`, an article lies over the list, which keeps its place underneath. */
export function ListPane({ list, covered }: { list: EntryList; covered: boolean }): VNode {
  return (
    <section class={covered ? 'list-pane covered' : 'list-pane'} aria-labelledby="list-title">
      <ListHeader list={list} />
      <Notes list={list} />
      <NewEntries list={list} />
      <Body list={list} />
    </section>
  );
}
