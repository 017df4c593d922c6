import type { Decided } from '../../../platform/event-log/aggregates/aggregate.js';
import { between, intersect } from '../../../platform/primitives/ranges.js';
import { feedRanges, type Marking, markInTurn } from '../reader/mark.decisions.js';
import { countOf, type Deliveries, type EntrySet, type MarkOrigin, type ReaderEvent } from '../reader/reader.events.js';
import type { Reader } from '../reader/reader.js';

/** What one rule matched, and what it does to those entries. */
export interface RuleEffect extends Marking {
  by: Extract<MarkOrigin, { rule: string }>;
  hasWebhook: boolean;
}

/** The outcome of running a user's rules on some held entries. */
export interface RuleRun {
  /** The rules have seen all that the source has in the feed after `after`, and up to `last`. */
  parts: { feed: number; source: string; after: number; last: number }[];
  effects: RuleEffect[];
  /** No delivery may have this number, or a higher one. */
  deliveryLimit: number;
}

/** Deliveries that the limit left no room for. */
export interface DroppedDeliveries {
  rule: string;
  count: number;
}

/** `seen` has the last entry that the user has of each feed. A source that is added later is held from its first entry. */
export function startRules(
  { subscriptions, ruleHeads }: Reader,
  user: string,
  seen: Map<number, number>,
): ReaderEvent[] {
  const heads: Record<number, number> = {};
  for (const { feed, source } of subscriptions.values())
    if (source !== null && !ruleHeads?.has(feed)) heads[feed] = ruleHeads ? 0 : (seen.get(feed) ?? 0);
  return ruleHeads && Object.keys(heads).length === 0 ? [] : [{ type: 'RulesStarted', data: { user, heads } }];
}

export function stopRules({ ruleHeads }: Reader, user: string): ReaderEvent[] {
  return ruleHeads ? [{ type: 'RulesStopped', data: { user } }] : [];
}

/** Leaves out the entries that another run has passed, so rules act on an entry once, however many processes run them. */
export function recordRuleRun(reader: Reader, user: string, run: RuleRun): Decided<ReaderEvent, DroppedDeliveries[]> {
  const [heads, passed]: [Record<number, number>, EntrySet] = [{}, {}];
  for (const { feed, source, after, last } of run.parts) {
    const head = reader.ruleHeads?.get(feed) ?? Infinity;
    if (head < after || head >= last || reader.subscriptions.get(feed)?.source !== source) continue;
    [heads[feed], passed[feed]] = [last, between(head + 1, last)];
  }
  if (Object.keys(heads).length === 0) return { events: [], result: [] };

  const effects = run.effects.map((effect) => ({ ...effect, entries: within(effect.entries, passed) }));
  const [deliveries, dropped]: [Deliveries[], DroppedDeliveries[]] = [[], []];
  let first = reader.deliveries;
  for (const { by, entries } of effects.filter(({ hasWebhook }) => hasWebhook)) {
    const count = countOf(entries);
    if (count === 0) continue;
    if (first + count > run.deliveryLimit) {
      dropped.push({ rule: by.rule, count });
    } else {
      deliveries.push({ rule: by.rule, first, entries });
      first += count;
    }
  }
  const ran: ReaderEvent = { type: 'RulesRan', data: { user, heads, ...(deliveries.length > 0 && { deliveries }) } };
  return { events: [...markInTurn(reader, user, effects), ran], result: dropped };
}

function within(entries: EntrySet, limits: EntrySet): EntrySet {
  const parts = feedRanges(entries).map(([feed, ranges]) => [feed, intersect(ranges, limits[feed] ?? [])] as const);
  return Object.fromEntries(parts.filter(([, ranges]) => ranges.length > 0));
}
