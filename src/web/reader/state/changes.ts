import { batch, signal } from '@preact/signals';
import { ApiError } from '../../shared/api/errors.js';
import { api } from '../api/client.js';
import type { Changes } from '../api/types.js';
import { loadCatalog, loadCounts } from './catalog.js';
import { entries, marksOf } from './entries.js';
import { readLocal, writeLocal } from './local-storage.js';
import { dropCopies, eraseCopy, patchCopies } from './offline-copy.js';

const NOW = 'now';
/** A device that is further behind than this many answers drops its copy, and goes on from the present. */
const MAX_ANSWERS = 20;

/**
 * A new object after each change on the server. `arrived` says that entries may have joined a list, and `missed` that the
 * device was too far behind to follow the changes.
 */
export const latestChange = signal({ arrived: false, missed: false });

/** It is stored, so that the offline copy learns what happened while the page was closed. */
let cursor = readLocal<string>('cursor') ?? NOW;
/** What must still be loaded for the changes that were applied. It stays set when a load fails. */
const due = { catalog: true, counts: false, arrived: false, missed: false };

function apply({ removed, categories, sources, entries: changed, flags }: Changes, askedAt: number): void {
  dropCopies(removed);
  const edited = changed.filter(({ id }) => entries.peek(id));
  batch(() => {
    for (const { id } of edited) entries.markEdited(id);
    entries.receive(edited, 'missing', askedAt);
    entries.patch(flags, askedAt);
  });
  patchCopies(changed.map((entry) => ({ id: entry.id, ...marksOf(entry) })));
  due.catalog ||= [categories, sources, removed.categories, removed.sources].some(({ length }) => length > 0);
  due.counts ||= [changed, flags, removed.entries].some(({ length }) => length > 0);
  due.arrived ||= changed.length > 0;
}

/** False if the cursor is refused, or too far behind. */
async function catchUp(): Promise<boolean> {
  for (let answers = 0; answers < MAX_ANSWERS; answers++) {
    const askedAt = performance.now();
    try {
      const changes = await api.get<Changes>('changes', { cursor, limit: 1000, content: false });
      apply(changes, askedAt);
      // What was loaded before the first cursor may be out of date.
      if (cursor === NOW) due.catalog = due.arrived = true;
      writeLocal('cursor', (cursor = changes.cursor));
      if (!changes.more) return true;
    } catch (error) {
      if (error instanceof ApiError && [400, 410].includes(error.status)) return false;
      throw error;
    }
  }
  return false;
}

/** Brings the entries, the sidebar and the offline copy up to date. */
export async function loadChanges(): Promise<void> {
  if (!(await catchUp())) {
    await eraseCopy();
    batch(() => entries.all().forEach(({ id }) => entries.markEdited(id)));
    cursor = NOW;
    due.missed = true;
    await catchUp();
  }
  if (due.catalog) await loadCatalog();
  else if (due.counts) await loadCounts();
  if (due.catalog || due.counts) latestChange.value = { arrived: due.arrived, missed: due.missed };
  due.catalog = due.counts = due.arrived = due.missed = false;
}
