import { openEntry, openEntryId } from './current-list.js';
import type { EntryList } from './entry-list.js';

/** Selects the entry at an index, or the nearest. With an article open, it opens that entry. */
export function moveTo(list: EntryList, index: number): void {
  const ids = list.ids.peek();
  const id = ids[Math.max(0, Math.min(index, ids.length - 1))];
  if (id === undefined) return;
  if (openEntryId.peek()) openEntry(list, id);
  else list.selected.value = id;
}

/** -1 if nothing in the list is selected. */
export function selectedIndex(list: EntryList): number {
  return list.ids.value.indexOf(list.selected.value ?? '');
}

export async function moveBy(list: EntryList, steps: number): Promise<void> {
  if (selectedIndex(list) + steps >= list.ids.peek().length) await list.loadMore();
  moveTo(list, selectedIndex(list) + steps);
}
