import { computed, effect, signal, untracked } from '@preact/signals';
import { navigate, route } from '../../shared/router.js';
import { reachable } from '../api/client.js';
import { latestChange } from '../state/changes.js';
import { EntryList } from './entry-list.js';
import { hrefOfView, viewOf } from './view.js';

const LISTS_KEPT = 10;

/** What this page notes in each step of the browser's history. */
interface Visit {
  list?: string;
  /** Whether the step before is the same list with no article open. */
  followsList?: boolean;
}

const visit = (): Visit => (history.state as Visit | null) ?? {};
const note = (changes: Visit): void => history.replaceState({ ...visit(), ...changes }, '');

/** By a random key, so that Back finds the very list that was left, while a link loads a fresh one. */
const kept = new Map<string, EntryList>();

/** Undefined on a view that is not a list. */
export const currentList = signal<EntryList | undefined>();
export const openEntryId = computed(() => (currentList.value ? route.value.query.entry : undefined));

function listForRoute(): EntryList | undefined {
  const view = viewOf(route.value);
  if (!view) return undefined;
  const fits = (list?: EntryList): boolean => list !== undefined && hrefOfView(list.view) === hrefOfView(view);
  const list = [kept.get(visit().list ?? ''), currentList.peek()].find(fits) ?? untracked(() => new EntryList(view));
  const key = [...kept].find(([, other]) => other === list)?.[0] ?? String(Math.random());
  kept.delete(key);
  kept.set(key, list);
  for (const old of [...kept.keys()].slice(0, -LISTS_KEPT)) kept.delete(old);
  if (visit().list !== key) note({ list: key });
  return list;
}

/** Keeps `currentList` in step with the address and with the server. */
export function followRoute(): void {
  effect(() => {
    const list = (currentList.value = listForRoute());
    const { entry } = route.value.query;
    if (list && entry) list.selected.value = entry;
  });
  effect(() => {
    const { arrived, missed } = latestChange.value;
    const list = currentList.peek();
    // The offline copy has been dropped, and loading the texts fills it again.
    if (missed) list?.loadTexts().catch(() => undefined);
    // A failed check is made again at the next change.
    if (list && (arrived || list.ids.peek().length === 0)) list.checkForNew().catch(() => undefined);
  });
  effect(() => {
    // Entries may have arrived while a list that Back returns to was off the screen. A new list is still loading.
    const list = currentList.value;
    untracked(() => void list?.checkForNew().catch(() => undefined));
  });
  effect(() => {
    const list = currentList.value;
    if (!reachable.value || list?.state.value !== 'offline') return;
    // Back online, the rows stay as they are under an open article.
    if (!openEntryId.value) untracked(() => void list.reload());
  });
}

/** From one article to the next adds no step to the history, so that Back always leads to the list. */
export function openEntry(list: EntryList, id: string): void {
  const replace = openEntryId.peek() !== undefined;
  navigate(hrefOfView(list.view, id), { replace });
  if (!replace) note({ followsList: true });
}

export function closeEntry(list: EntryList): void {
  if (visit().followsList) history.back();
  else navigate(hrefOfView(list.view), { replace: true });
}

/** Goes to a list. The one on the screen is loaded again. */
export function goToList(href: string): void {
  const list = currentList.peek();
  navigate(href);
  if (list && list === currentList.peek()) void restart(list);
}

/** Loads the list again, and goes to its top. */
export async function restart(list: EntryList): Promise<void> {
  await list.reload();
  list.selected.value = openEntryId.peek();
  list.scrollTop = 0;
  document.querySelector('.entry-rows')?.scrollTo(0, 0);
}
