import { accountEvents } from './features/accounts/account/account.events.js';
import { invitationEvents } from './features/accounts/sign-up/invitation.js';
import { operatorEvents } from './features/operations/admin/operator-actions.js';
import { commentEvents } from './features/comments/comment.events.js';
import { crawlEvents } from './features/crawling/crawl/crawl.events.js';
import type { EventKinds } from './platform/event-log/event.js';
import { identityEvents } from './platform/event-log/log-identity.js';
import { feedEvents } from './features/feeds/feed/feed.events.js';
import { closingEvents } from './features/feeds/registry/closing.events.js';
import { projectionEvents } from './platform/projections/runner/projection.events.js';
import { readerEvents } from './features/reading/reader/reader.events.js';
import { ruleEvents } from './features/rules/definitions/rule.events.js';
import { taskEvents } from './features/scraping/tasks/task.events.js';
import { retentionEvents } from './features/retention/retention.events.js';
import { shareEvents } from './features/sharing/share.events.js';
import { importEvents } from './features/imports/runs/import.events.js';

/** Every type of event that this version reads and writes. */
export const EVENT_KINDS: EventKinds = {
  ...identityEvents,
  ...projectionEvents,
  ...accountEvents,
  ...invitationEvents,
  ...operatorEvents,
  ...feedEvents,
  ...closingEvents,
  ...readerEvents,
  ...ruleEvents,
  ...commentEvents,
  ...shareEvents,
  ...importEvents,
  ...taskEvents,
  ...crawlEvents,
  ...retentionEvents,
};
