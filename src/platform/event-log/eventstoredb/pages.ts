import { type LogRecord, PAGE_BYTES } from '../event-log.js';
import { CAUGHT_UP, type Message } from './exact-events.js';

export const PAGE_EVENTS = 500;
/** How many events the server examines at a time for a filtered subscription. */
export const SEARCH_WINDOW = 4096;

/** Reads until a page is full, or there is nothing more for now. */
export async function takePage(
  batches: AsyncIterable<Message[]>,
  limit = PAGE_EVENTS,
): Promise<{ events: LogRecord[]; full: boolean }> {
  const events: LogRecord[] = [];
  let bytes = 0;
  for await (const batch of batches) {
    for (const message of batch) {
      if (message === CAUGHT_UP) return { events, full: false };
      events.push(message);
      bytes += message.data.length;
      if (events.length >= limit || bytes >= PAGE_BYTES) return { events, full: true };
    }
  }
  return { events, full: false };
}
