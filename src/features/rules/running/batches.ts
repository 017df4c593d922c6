import { intersect, joined, type Ranges, size, subtract, upTo } from '../../../platform/primitives/ranges.js';
import { entryIds } from '../../feeds/entries/entry-ids.contract.js';
import type { HeldFeed } from '../../reading/rule-runs/rule-run.queries.js';
import type { RuleDefinition } from '../definitions/rule.events.js';

/** The held entries of one feed that a batch has. */
export type Part = HeldFeed & { last: number };

/** The first `maxEntries` of the held entries, from at most `maxFeeds` feeds, by rising id. */
export function firstBatch(held: readonly HeldFeed[], maxEntries: number, maxFeeds: number): Part[] {
  const parts: Part[] = [];
  let room = maxEntries;
  for (const feed of held.slice(0, maxFeeds)) {
    if (room === 0) break;
    const last = nthOrLast(feed.seqs, room);
    const seqs = intersect(feed.seqs, upTo(last));
    parts.push({ ...feed, seqs, last });
    room -= size(seqs);
  }
  return parts.sort((a, b) => a.feed - b.feed);
}

export function withoutBatch(held: readonly HeldFeed[], parts: Part[]): HeldFeed[] {
  const lasts = new Map(parts.map(({ feed, last }) => [feed, last]));
  return held.flatMap((each) => {
    const last = lasts.get(each.feed);
    const rest = last === undefined ? each : { ...each, after: last, seqs: subtract(each.seqs, upTo(last)) };
    return rest.seqs.length > 0 ? rest : [];
  });
}

/** The ids of a batch's entries, or of those in a rule's source and category. */
export function idsIn(parts: Part[], scope?: Pick<RuleDefinition, 'source' | 'category'>): Ranges {
  const inScope = parts.filter(
    ({ source, category }) => (scope?.source ?? source) === source && (scope?.category ?? category) === category,
  );
  return joined(inScope.map(({ feed, seqs }) => entryIds(feed, seqs)));
}

function nthOrLast(ranges: Ranges, n: number): number {
  for (const [from, to] of ranges) {
    if (n <= to - from + 1) return from + n - 1;
    n -= to - from + 1;
  }
  return ranges.at(-1)?.[1] ?? 0;
}
