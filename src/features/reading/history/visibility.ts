import { includes } from '../../../platform/primitives/ranges.js';
import type { FeedView } from '../../feeds/feed/feed.contract.js';
import { labelsOf } from '../reader/marks.js';
import { isSourceStart, type SourceEvent } from '../reader/reader.events.js';
import { flagsOf, type Subscription } from '../reader/subscription.js';

export interface Visibility {
  visible: boolean;
  reason: string;
}

export interface EntryFacts {
  user: string;
  seq: number;
  feed: Pick<FeedView, 'head' | 'pruned' | 'owner'> | undefined;
  subscription: Subscription | undefined;
  /** The user's, about this feed, oldest first. */
  sourceEvents: SourceEvent[];
  /** The user's source of this feed had another address before. */
  movedHere: boolean;
  /** The user has marked the entry at some time, and so has had it. */
  wasMarked: boolean;
  isHeld: boolean;
}

/** Whether a user has an entry, and why. */
export function visibilityOf(facts: EntryFacts): Visibility {
  const { seq, feed, subscription } = facts;
  const hidden = (reason: string): Visibility => ({ visible: false, reason });
  if (!feed) return hidden('There is no such entry: its feed has been erased, or never existed.');
  if (seq < 1 || seq > feed.head) return hidden('There is no such entry: its feed has not had that many.');
  if (includes(feed.pruned, seq)) return hidden('Retention has pruned the entry.');
  if (!subscription || !includes(subscription.visible, seq)) return hidden(whyHidden(facts));
  if (facts.isHeld) return hidden("The user's rules have not run on it yet.");
  const read = flagsOf(subscription, seq).is_read ? 'It is marked read.' : 'It is unread.';
  return { visible: true, reason: `${whyVisible(subscription, seq)} ${read}` };
}

function whyVisible(subscription: Subscription, seq: number): string {
  if (subscription.source !== null) return `The user subscribes to its feed, as source ${subscription.source}.`;
  const { is_starred, is_bookmarked } = flagsOf(subscription, seq);
  const labelled = labelsOf(subscription, seq).length > 0;
  const marks = [is_starred && 'starred', is_bookmarked && 'bookmarked', labelled && 'labelled'];
  const kept = new Intl.ListFormat('en-GB').format(marks.filter((mark) => mark !== false));
  return `${whyWithoutSource(subscription)}, but keeps it ${kept}, so only those lists and searches have it.`;
}

function whyWithoutSource({ saved, imported }: Subscription): string {
  if (imported) return 'The user imported it without a source';
  return saved ? 'It is a page that the user saved' : 'The user has deleted its source';
}

function whyHidden({ user, seq, feed, subscription, sourceEvents, movedHere, wasMarked }: EntryFacts): string {
  const start = sourceEvents.findLast(isSourceStart);
  if (!start && wasMarked) return 'The user saved or imported it, and no star, bookmark or label keeps it any more.';
  if (!start && feed?.owner && feed.owner !== user) return "It is in another user's private feed.";
  if (!start) return 'The user has never subscribed to its feed.';
  if (!subscription?.source)
    return `The user has deleted source ${start.data.source}, and no star, bookmark or label keeps the entry.`;
  if (subscription.pendingUrl) return `No fetch has succeeded yet for source ${subscription.source}.`;
  const { source, stopped } = subscription;
  if (stopped && seq > stopped.head)
    return `It arrived after source ${source} ${stopped.why === 'paused' ? 'was paused' : 'moved to another address'}.`;
  if (start.data.resumes) return `The feed no longer offered it when source ${source} began, or was resumed.`;
  return movedHere
    ? `When source ${source} moved to this feed, it already had the entry from its former one, or the feed no longer offered it.`
    : `The feed no longer offered it when source ${source} began.`;
}
