import { batch } from '@preact/signals';
import { ApiError, isTemporary } from '../../shared/api/errors.js';
import { notifyFailure } from '../../shared/ui/notices.js';
import { api } from '../api/client.js';
import type { Entry, Marks } from '../api/types.js';
import { addToUnread } from './catalog.js';
import { entries, marksOf, titleOf } from './entries.js';
import { outbox } from './outbox.js';

let sending: Promise<void> | undefined;

/** Changes the outbox, and shows the result in the entry and in its source's count. */
function changeOutbox(id: string, change: () => void): void {
  batch(() => {
    const before = entries.peek(id);
    change();
    entries.publish(id);
    const isRead = entries.peek(id)?.is_read;
    if (before?.source && before.is_read !== isRead) addToUnread(before.source, isRead ? -1 : 1);
  });
}

/** Shows the marks at once, and sends them when the server can be reached. */
export function mark(id: string, marks: Marks): void {
  changeOutbox(id, () => outbox.add(id, marks));
  void sendMarks();
}

export function toggle(id: string, flag: Exclude<keyof Marks, 'labels'>): void {
  mark(id, { [flag]: !entries.peek(id)?.[flag] });
}

/** False if the marks must wait. Marks that the server refuses are taken back. */
async function send(id: string, marks: Marks): Promise<boolean> {
  try {
    const entry = await api.send<Entry>('PUT', `userfeed/${id}`, {
      body: marks,
      keepalive: true,
      signal: AbortSignal.timeout(15_000),
    });
    changeOutbox(id, () => {
      outbox.remove(id, marks);
      entries.patch([{ id, ...marksOf(entry) }]);
    });
  } catch (error) {
    // After a 401 the marks wait until the user has signed in again.
    if (isTemporary(error) || (error instanceof ApiError && error.status === 401)) return false;
    const entry = entries.peek(id);
    changeOutbox(id, () => outbox.remove(id, marks));
    notifyFailure(error, `Your change to ${entry ? `“${titleOf(entry)}”` : 'an entry'} was taken back.`);
  }
  return true;
}

async function sendAll(): Promise<void> {
  for (let next = outbox.oldest(); next && (await send(...next)); next = outbox.oldest());
}

/** Resolves when the outbox is empty, or when the server cannot take more for now. */
export function sendMarks(): Promise<void> {
  return (sending ??= sendAll().finally(() => (sending = undefined)));
}
