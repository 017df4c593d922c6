import { hrefOf, navigate } from '../../shared/router.js';
import type { Entry } from '../api/types.js';
import { fetchFullText } from '../article/full-text.js';
import { editLabels } from '../article/labels-dialog.js';
import { sourcesById } from '../state/catalog.js';
import { toggle } from '../state/marks.js';
import { closeEntry, currentList, goToList, openEntry, openEntryId, restart } from '../lists/current-list.js';
import type { EntryList } from '../lists/entry-list.js';
import { rowsOnScreen } from '../lists/entry-rows.js';
import { markAllRead, undoMarkAllRead } from '../lists/mark-all-read.js';
import { moveBy, moveTo } from '../lists/moving.js';
import { refreshAllSources } from '../lists/refresh.js';
import { unsubscribe } from '../sources/unsubscribe.js';
import { webAddress } from '../text/links.js';

/** A key is as in `KeyboardEvent.key`. Two with a space between are pressed one after the other. */
export type Shortcut = [keys: string[], description: string, run: () => unknown];

function onList(act: (list: EntryList) => unknown): () => unknown {
  return () => currentList.value && act(currentList.value);
}

function onEntry(act: (entry: Entry, list: EntryList) => unknown): () => unknown {
  return onList((list) => {
    const entry = list.store.peek(list.selected.value ?? '');
    return entry && act(entry, list);
  });
}

/** A list of an earlier day cannot be changed. */
function changing(act: (entry: Entry, list: EntryList) => unknown): () => unknown {
  return onEntry((entry, list) => list.view.on ?? act(entry, list));
}

function toggleReadAndMove(steps: number): () => unknown {
  return changing(({ id }, list) => {
    toggle(id, 'is_read');
    return openEntryId.value ?? moveBy(list, steps);
  });
}

function toList(href: string): () => void {
  return () => goToList(href);
}

function toPage(href: string): () => void {
  return () => navigate(href);
}

function visit(url: string | null, target: '_blank' | '_self'): void {
  if (webAddress(url)) open(webAddress(url), target, 'noreferrer');
}

const find = <Found extends HTMLElement>(selector: string): Found | null => document.querySelector(selector);

function search(): void {
  if (!find('.list-pane:not(.covered)')) navigate('#/all');
  // A list that has just appeared takes the focus first.
  setTimeout(() => find<HTMLInputElement>('#search')?.select());
  find<HTMLInputElement>('#search')?.focus();
}

function playOrPause(): unknown {
  const player = find<HTMLMediaElement>('.article :is(audio, video)');
  return player?.paused ? player.play() : player?.pause();
}

function unsubscribeHere({ view, store, selected }: EntryList): void {
  const id = view.kind === 'source' ? view.id : store.peek(selected.value ?? '')?.source;
  const source = sourcesById.value.get(id ?? '');
  if (source) unsubscribe(source, '#/');
}

/** Where Miniflux has a key for the same thing, this is that key. */
export const SHORTCUTS: Record<string, Shortcut[]> = {
  Move: [
    [['j', 'n', 'ArrowRight'], 'Next entry', onList((list) => moveBy(list, 1))],
    [['k', 'p', 'ArrowLeft'], 'Previous entry', onList((list) => moveBy(list, -1))],
    [['o', 'Enter'], 'Open the entry', onEntry(({ id }, list) => openEntry(list, id))],
    [['Escape'], 'Back to the list', onList((list) => openEntryId.value && closeEntry(list))],
    [['l'], 'Down by a screen', onList((list) => moveBy(list, rowsOnScreen() - 2))],
    [['h'], 'Up by a screen', onList((list) => moveBy(list, 2 - rowsOnScreen()))],
    [['g g'], 'First entry', onList((list) => moveTo(list, 0))],
    [['G'], 'Last loaded entry', onList((list) => moveTo(list, Infinity))],
    [['z t'], 'Scroll the entry to the top', (): void => find('.entry-row[aria-current]')?.scrollIntoView()],
    [['F'], "The entry's source", onEntry(({ source }) => source && navigate(hrefOf(['source', source])))],
  ],
  Entry: [
    [['m'], 'Read or unread, then next', toggleReadAndMove(1)],
    [['M'], 'Read or unread, then previous', toggleReadAndMove(-1)],
    [['f'], 'Star', changing(({ id }) => toggle(id, 'is_starred'))],
    [['s'], 'Read later', changing(({ id }) => toggle(id, 'is_bookmarked'))],
    [['t'], 'Labels', changing(editLabels)],
    [['d'], 'Fetch the full text', changing(({ id }) => fetchFullText(id))],
    [['v'], 'Original, in a new tab', onEntry(({ url }) => visit(url, '_blank'))],
    [['V'], 'Original, in this tab', onEntry(({ url }) => visit(url, '_self'))],
    [['c'], 'Discussion, in a new tab', onEntry(({ commentsUrl }) => visit(commentsUrl, '_blank'))],
    [['C'], 'Discussion, in this tab', onEntry(({ commentsUrl }) => visit(commentsUrl, '_self'))],
    [['a'], 'Play or pause', playOrPause],
  ],
  'Go to': [
    [['g u'], 'Unread', toList('#/')],
    [['g a'], 'All entries', toList('#/all')],
    [['g b'], 'Starred', toList('#/starred')],
    [['g l'], 'Read later', toList('#/bookmarks')],
    [['g h'], 'Already read', toList('#/read')],
    [['g f'], 'Sources', toPage('#/sources')],
    [['g c'], 'Categories', toPage('#/sources?show=categories')],
    [['g r'], 'Rules', toPage('#/rules')],
    [['g s'], 'Settings', toPage('#/settings')],
  ],
  List: [
    [['/'], 'Search', search],
    [['A'], 'Mark all as read', onList(markAllRead)],
    [['u'], 'Undo that', undoMarkAllRead],
    [['r'], 'Load the list again', onList(restart)],
    [['R'], 'Check all sources', refreshAllSources],
    [['+'], 'Add a source', toPage('#/add')],
    [['#'], 'Unsubscribe', onList(unsubscribeHere)],
  ],
};
