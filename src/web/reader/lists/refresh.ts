import { formatCount } from '../../shared/format/numbers.js';
import { notify, notifyFailure } from '../../shared/ui/notices.js';
import { api } from '../api/client.js';
import { loadCatalog, sourcesById } from '../state/catalog.js';
import { restart } from './current-list.js';
import type { EntryList } from './entry-list.js';

export async function refreshSource(id: string): Promise<void> {
  const { outcome, discovered } = await api.post<{ outcome: string; discovered: number }>(`source/${id}/refresh`);
  await loadCatalog();
  if (outcome === 'failed') notifyFailure(sourcesById.peek().get(id)?.error ?? '', 'The source could not be fetched.');
  else notify(discovered > 0 ? `${formatCount(discovered, 'new entry', 'new entries')}.` : 'Nothing new.');
}

export async function refreshAllSources(): Promise<void> {
  await api.post('refresh');
  notify('Checking all sources for new entries.');
}

/** Has the server poll the list's source, or else all, and loads the list again even if that is refused. */
export async function refresh(list: EntryList): Promise<void> {
  const { kind, id } = list.view;
  try {
    await (kind === 'source' && id ? refreshSource(id) : refreshAllSources());
  } finally {
    await restart(list);
  }
}
