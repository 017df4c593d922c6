import type { QueryBus } from '@nestjs/cqrs';
import { entryId } from '../../feeds/feed/feed.contract.js';
import { TooMuchAtOnce } from '../../../platform/projections/read-models/find-within.js';
import { type UserEntry, userEntryOf } from './entry-view.js';
import type { Subscription } from '../reader/subscription.js';
import { GetEntryBodies } from '../../feeds/entries/entry.queries.js';
import { GetEntryBodiesAt } from '../../feeds/past/past-entry.queries.js';
import { FindOriginals } from '../duplicates/duplicate.queries.js';

/** A page ends early once its entries pass this, so that a thousand huge ones cannot exhaust memory. */
const PAGE_BYTES = 32 * 1024 * 1024;
const LOAD_AT_ONCE = 100;

export interface SubscribedEntry {
  subscribed: { subscription: Subscription };
  seq: number;
}

/**
 * Loads entries in order until they pass `maxBytes`. `taken` is how many of `wanted` were dealt with.
 * With `at`, they have the text of that time.
 */
export async function loadEntries<S extends SubscribedEntry>(
  queries: QueryBus,
  user: string,
  wanted: S[],
  maxBytes = PAGE_BYTES,
  at?: Date,
): Promise<{ loaded: [S, UserEntry][]; taken: number }> {
  const loaded: [S, UserEntry][] = [];
  let [taken, bytes, atOnce] = [0, 0, LOAD_AT_ONCE];
  while (taken < wanted.length && bytes < maxBytes) {
    const part = wanted.slice(taken, taken + atOnce);
    const ids = part.map(({ subscribed, seq }) => entryId(subscribed.subscription.feed, seq));
    const bodies = await queries
      .execute(at ? new GetEntryBodiesAt(ids, at) : new GetEntryBodies(ids))
      .catch((error: unknown) => {
        if (!(error instanceof TooMuchAtOnce) || ids.length === 1) throw error;
      });
    if (!bodies) {
      atOnce = Math.ceil(ids.length / 8);
      continue;
    }
    const originals = await queries.execute(new FindOriginals(user, ids, at));
    for (const [index, each] of part.entries()) {
      const [body, { subscription }] = [bodies[index], each.subscribed];
      if (body) loaded.push([each, userEntryOf(body, subscription, each.seq, originals[index] ?? null)]);
      bytes += body?.bytes ?? 0;
      taken++;
      if (bytes >= maxBytes) break;
    }
  }
  return { loaded, taken };
}
