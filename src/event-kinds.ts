import { accountEvents } from './accounts/account.events.js';
import { commentEvents } from './comments/comment.events.js';
import type { EventKinds } from './event-log/event.js';
import { identityEvents } from './event-log/log-identity.js';
import { feedEvents } from './feeds/feed.events.js';
import { projectionEvents } from './projections/projection.events.js';
import { readerEvents } from './reading/reader.events.js';
import { taskEvents } from './scraping/task.events.js';

/** Every type of event that this version reads and writes. */
export const EVENT_KINDS: EventKinds = {
  ...identityEvents,
  ...projectionEvents,
  ...accountEvents,
  ...feedEvents,
  ...readerEvents,
  ...commentEvents,
  ...taskEvents,
};
