// A search of the whole index costs in proportion to its matches. When those are very many, a page of a list is found
// sooner by testing the list's first entries one by one.
import { intersect, type Ranges, rangesOf, size, union } from '../../platform/primitives/ranges.js';
import { entryId, type FeedView } from '../feeds/feed/feed.contract.js';

/** About as many matches as can be read in the time that it takes to test one entry. */
const MATCHES_PER_TEST = 125;
/** How many matches tell whether terms are common. */
const SAMPLE_MATCHES = 256;

/** A list of which only the first `count` matches are wanted. */
export interface WantedPage {
  count: number;
  /** The ids of the list's first entries, whether they match or not, in its order. */
  firstIds: (count: number) => number[];
}

export interface CommonTermsPlan {
  /** Terms are common if they have this many matches below this id. */
  common: { matches: number; below: number };
  maxTests: number;
}

/** `feeds` are in ascending order. Gives undefined if they have too few entries for tests to pay. */
export function planFor(feeds: readonly FeedView[], count: number): CommonTermsPlan | undefined {
  const entries = feeds.reduce((sum, { head }) => sum + head, 0);
  // If this share of the entries match, both ways cost the same.
  const share = Math.sqrt((MATCHES_PER_TEST * count) / entries);
  let left = Math.ceil(SAMPLE_MATCHES / share);
  for (const { _id, head } of share < 1 ? feeds : []) {
    if (left <= head)
      return { common: { matches: SAMPLE_MATCHES, below: entryId(_id, left) }, maxTests: (2 * count) / share };
    left -= head;
  }
  return undefined;
}

/** The ids of at least the page's matches. Gives undefined as soon as that looks like taking over `maxTests` tests. */
export async function firstMatches(
  { count, firstIds }: WantedPage,
  maxTests: number,
  test: (ids: Ranges) => Promise<Ranges>,
): Promise<Ranges | undefined> {
  let matches: Ranges = [];
  for (let [tested, wanted] = [0, count]; wanted <= maxTests;) {
    const ids = firstIds(wanted);
    const untested = rangesOf(ids.slice(tested));
    matches = union(matches, intersect(untested, await test(untested)));
    if (size(matches) >= count || ids.length < wanted) return matches;
    // At the rate so far, with a margin that makes another round unlikely.
    [tested, wanted] = [wanted, Math.ceil((wanted * (count + Math.sqrt(count))) / Math.max(size(matches), 1))];
  }
  return undefined;
}
