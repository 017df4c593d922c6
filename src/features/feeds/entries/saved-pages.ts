// The decisions about a user's saved pages, which are the entries of a private feed that is never polled.
import { createHash } from 'node:crypto';
import { Conflict } from '../../../platform/primitives/problems.js';
import type { EntryFields } from '../feed/entry-body.js';
import type { FeedEvent } from '../feed/feed.events.js';
import { SEQUENCES } from '../feed/feed.contract.js';
import { type Feed, recordClockCorrection } from '../feed/feed.js';
import { findIdentities } from '../identity/identity-store.js';
import { HASH_BYTES, IDENTITY_BYTES } from '../identity/identity.js';
import type { Decided } from '../../../platform/event-log/aggregates/aggregate.js';

/** Stands in for the feed's address. No subscription can name it, since those are all http or https. */
export const SAVED_PAGES = 'about:saved-pages';

export interface SavedPage {
  url: string;
  title: string | null;
}

/** The sequence that an address has, or else the next one. */
function seqOfPage({ identities, head }: Feed, url: string): number {
  const hashes = [identityOf(url).toString('hex', 0, HASH_BYTES)];
  return findIdentities(identities, { field: 'raw', hashes })[0]?.seq ?? head + 1;
}

/** The result is the page's sequence. */
export function savePage(state: Feed, { url, title }: SavedPage, now: number): Decided<FeedEvent, number> {
  const { feed, head } = state;
  const seq = seqOfPage(state, url);
  if (seq <= head) return { events: [], result: seq };
  if (seq >= SEQUENCES) throw new Conflict(`An account can save at most ${SEQUENCES - 1} pages.`);
  const place = { feed, seq, identity: identityOf(url).toString('base64') };
  const fields = { title, url, author: null, content: '', publishedAt: null, enclosures: [] };
  // This feed is never polled, so only a save can bring back the pages that a wrong clock dated in the future.
  const corrected = recordClockCorrection(state, now, now);
  return { events: [...corrected, { type: 'EntryDiscovered', data: { ...place, ...fields } }], result: seq };
}

/** What was scraped becomes the entry itself. */
export function fillPage(feed: number, seq: number, page: EntryFields): FeedEvent {
  return {
    type: 'EntryRevised',
    data: { feed, seq, identity: identityOf(page.url ?? '').toString('base64'), ...page },
  };
}

function identityOf(url: string): Buffer {
  return createHash('shake256', { outputLength: IDENTITY_BYTES }).update(url).digest();
}
