import { signal } from '@preact/signals';
import { messageOf } from '../../shared/api/errors.js';
import { admin } from './admin.js';

const CHECK_EVERY_MS = 1000;
/** A frozen server accepts connections and never answers. A running one takes up to 2 seconds to find a database down. */
const ANSWER_WITHIN_MS = 4000;

/** Why the server is not ready, and when it last was. */
export const trouble = signal<{ message: string; since: string } | null>(null);

/** Keeps `trouble` current until the returned function is called. */
export function watchServer(): () => void {
  let readyAt = new Date().toISOString();
  let stopped = false;
  const check = async (): Promise<void> => {
    try {
      await admin.get('health/ready', {}, AbortSignal.timeout(ANSWER_WITHIN_MS));
      readyAt = new Date().toISOString();
      trouble.value = null;
    } catch (error) {
      trouble.value = { message: messageOf(error), since: readyAt };
    }
    if (!stopped) setTimeout(() => void check(), CHECK_EVERY_MS);
  };
  void check();
  return () => (stopped = true);
}
