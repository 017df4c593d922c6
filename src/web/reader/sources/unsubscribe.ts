import { navigate } from '../../shared/router.js';
import { confirmAction } from '../../shared/ui/dialog.js';
import { api } from '../api/client.js';
import type { Source } from '../api/types.js';
import { currentList, restart } from '../lists/current-list.js';
import { loadCatalog } from '../state/catalog.js';

/** Asks first, and afterwards goes to `next`. */
export function unsubscribe({ id, name }: Source, next: string): void {
  confirmAction({
    title: `Unsubscribe from “${name}”?`,
    text: 'Its entries leave your lists, except those that you have starred, labelled or marked for later.',
    verb: 'Unsubscribe',
    run: async () => {
      await api.delete(`source/${id}`);
      await loadCatalog();
      const list = currentList.peek();
      navigate(next, { replace: true });
      if (list && list === currentList.peek()) await restart(list);
    },
  });
}
