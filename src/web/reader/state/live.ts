import { effect } from '@preact/signals';
import { reachable } from '../api/client.js';
import { loadChanges } from './changes.js';
import { sendMarks } from './marks.js';
import { outbox } from './outbox.js';

/** Between two rounds, so that a burst of changes costs few requests. */
const PAUSE_MS = 400;
const RETRY_MS = 5000;

let stream: EventSource | undefined;
let isSyncing = false;
let isDue = false;

/** Sends the waiting marks and loads the changes. A call during a round causes one more round. */
async function sync(): Promise<void> {
  isDue = true;
  if (isSyncing) return;
  isSyncing = true;
  try {
    while (isDue) {
      isDue = false;
      await sendMarks();
      await loadChanges();
      await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    }
  } catch {
    // The page shows when the server cannot be reached, and `retry` starts the next round.
    isDue = true;
  }
  isSyncing = false;
}

/** A hidden tab has no stream, because a browser opens only six HTTP/1 connections to a server. */
function connect(): void {
  stream?.close();
  stream = document.hidden ? undefined : new EventSource('changes/stream');
  for (const type of ['open', 'changed', 'error']) stream?.addEventListener(type, () => void sync());
}

function retry(): void {
  // An `EventSource` reconnects by itself after a lost connection, but not after a refusal.
  if (stream?.readyState === EventSource.CLOSED) connect();
  if (isDue || !reachable.peek() || outbox.size.peek() > 0) void sync();
}

/** Keeps the page in step with the server, for as long as it is open. */
export function followChanges(): void {
  connect();
  document.addEventListener('visibilitychange', connect);
  addEventListener('online', connect);
  addEventListener('offline', () => void sync());
  setInterval(retry, RETRY_MS);
  effect(() => void (reachable.value && queueMicrotask(() => void sync())));
}
