import { formatCount } from '../../shared/format/numbers.js';
import { notify, notifyFailure } from '../../shared/ui/notices.js';
import { api, reachable } from '../api/client.js';
import type { Marked } from '../api/types.js';
import { loadCounts } from '../state/catalog.js';
import { entries } from '../state/entries.js';
import { mark, sendMarks } from '../state/marks.js';
import { currentList, restart } from './current-list.js';
import type { EntryList } from './entry-list.js';
import { filtersOf } from './view.js';

let undoLatest: (() => unknown) | undefined;

export function canMarkAllRead({ view }: EntryList): boolean {
  return !view.on && !['starred', 'bookmarks', 'read'].includes(view.kind);
}

/** Takes back the latest "mark all read", once. */
export async function undoMarkAllRead(): Promise<void> {
  const undo = undoLatest;
  undoLatest = undefined;
  try {
    await undo?.();
  } catch (error) {
    undoLatest ??= undo;
    throw error;
  }
}

function offerUndo(count: number, undo: () => unknown): void {
  if (count === 0) return notify('Nothing here was unread.');
  undoLatest = undo;
  notify(`Marked ${formatCount(count, 'entry', 'entries')} as read.`, {
    label: 'Undo',
    run: () => (undoLatest === undo ? undoMarkAllRead() : undo()),
  });
}

function showRead(ids: string[], is_read: boolean): void {
  entries.patch(ids.map((id) => ({ id, is_read })));
}

async function showResult(): Promise<void> {
  const list = currentList.peek();
  await Promise.all([list && restart(list), loadCounts()]);
}

/** Marks all that the list's filters match, but not what arrived after it was loaded. Offline, it marks the rows. */
export async function markAllRead(list: EntryList): Promise<void> {
  if (!canMarkAllRead(list) || list.state.peek() === 'loading') return;
  const unread = list.ids.peek().filter((id) => !entries.peek(id)?.is_read);
  if (!reachable.peek() || list.state.peek() === 'offline') {
    const markEach = (is_read: boolean): void => unread.forEach((id) => mark(id, { is_read }));
    markEach(true);
    return offerUndo(unread.length, () => markEach(false));
  }

  const { source, category, label, q } = filtersOf(list.view);
  let answer: Marked;
  showRead(unread, true);
  try {
    await sendMarks();
    answer = await api.post<Marked>('userfeeds/read', { source, category, label, q, asOf: list.asOf });
  } catch (error) {
    showRead(unread, false);
    return notifyFailure(error, 'Nothing was marked as read.');
  }
  offerUndo(answer.marked, async () => {
    await api.post(`operations/${answer.operation}/undo`);
    showRead(unread, false);
    await showResult();
  });
  await showResult();
}
