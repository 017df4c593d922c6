import { formatCount } from '../../shared/format/numbers.js';
import { confirmAction } from '../../shared/ui/dialog.js';
import { api } from '../api/client.js';
import { sendMarks } from '../state/marks.js';
import { outbox } from '../state/outbox.js';
import { leave } from './session.js';

/** Only the server can remove the cookie, so this fails while it cannot be reached. */
async function endSession(): Promise<void> {
  await api.delete('session');
  history.replaceState(null, '', '#/sign-in');
  await leave();
}

export async function signOut(): Promise<void> {
  await sendMarks();
  if (outbox.size.value === 0) return endSession();
  confirmAction({
    title: 'Sign out?',
    text: `Your changes to ${formatCount(outbox.size.value, 'entry', 'entries')} have not reached the server, and will be lost.`,
    verb: 'Sign out',
    run: endSession,
  });
}
