import { batch, effect, signal } from '@preact/signals';
import { route } from '../../shared/router.js';
import { api, unauthorised } from '../api/client.js';
import type { Session, User } from '../api/types.js';
import { localKeys, readLocal, watchLocal, writeLocal } from '../state/local-storage.js';
import { eraseCopy } from '../state/offline-copy.js';
import { OUTBOX_PREFIX } from '../state/outbox.js';
import { PREFERENCES_KEY } from '../state/preferences.js';

/** Undefined until the server has answered. */
export const session = signal<Session | undefined>();
export const sessionError = signal<unknown>();

/** At first, whoever was signed in last: the reader then starts without waiting for the server, and offline. */
export const user = signal<User | null>(readLocal<User>('user') ?? null);

export async function loadSession(): Promise<void> {
  const answer = await api.get<Session>('session');
  const remembered = user.peek();
  if (remembered && remembered.id !== answer.user?.id)
    return leave((key) => key.startsWith(OUTBOX_PREFIX) || key === PREFERENCES_KEY);
  if (!answer.user) void eraseCopy();
  writeLocal('user', answer.user ?? undefined);
  batch(() => {
    session.value = answer;
    user.value = remembered ?? answer.user;
  });
}

export function checkSession(): void {
  loadSession().catch((error: unknown) => (sessionError.value = error));
}

/** Erases what the device holds of the account. Loading the page again empties the memory too. */
export async function leave(keeps: (key: string) => boolean = () => false): Promise<void> {
  await eraseCopy({ forGood: true });
  for (const key of localKeys()) if (!keeps(key)) writeLocal(key, undefined);
  if (route.peek().segments.length === 0) history.replaceState(null, '', '#/sign-in');
  location.reload();
}

export function watchSession(): void {
  watchLocal('user', () => location.reload());
  effect(() => void (unauthorised.value >= 0 && checkSession()));
}
