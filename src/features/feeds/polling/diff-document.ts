import { between, includes, type Ranges, rangesOf, union } from '../../../platform/primitives/ranges.js';
import type { Feed } from '../feed/feed.js';
import type { DiffOutcome, Known } from '../diff/feed-diff.js';
import { copyRows, findIdentities } from '../identity/identity-store.js';

/** A document's items are nearly always among what the feed last offered, or among this many of its latest entries. */
const RECENT_ENTRIES = 256;

type ReadFeed = <View>(select: (feed: Feed) => View) => Promise<View>;

/**
 * Gives what a diff against all of a feed's identities would, but passes `diff` only the likely ones. The lookups that
 * it made are then repeated in the whole store, and if they find another entry, the diff is made again with that one too.
 * `revision` is the feed's `identitiesRevision` at the start.
 */
export async function diffDocument(
  readFeed: ReadFeed,
  diff: (known: Known) => Promise<DiffOutcome>,
): Promise<{ outcome: DiffOutcome; revision: number }> {
  const knownOf = ({ identities, head }: Feed, entries: Ranges): Known => {
    const rows = copyRows(identities, entries);
    return { ...rows, isPartial: rows.seqs.length < head };
  };
  const first = await readFeed((feed) => {
    const entries = union(feed.offered, between(feed.head - RECENT_ENTRIES + 1, feed.head));
    return { entries, known: knownOf(feed, entries), revision: feed.identitiesRevision };
  });
  for (let { entries, known } = first; ;) {
    const outcome = await diff(known);
    const lookups = outcome.kind === 'feed' && outcome.lookups;
    if (!lookups) return { outcome, revision: first.revision };
    const wider = await readFeed((feed) => {
      const found = lookups.flatMap((lookup) => findIdentities(feed.identities, lookup)).map(({ seq }) => seq);
      if (found.every((seq) => includes(entries, seq))) return undefined;
      const all = union(entries, rangesOf(found));
      return { entries: all, known: knownOf(feed, all) };
    });
    if (!wider) return { outcome, revision: first.revision };
    ({ entries, known } = wider);
  }
}
