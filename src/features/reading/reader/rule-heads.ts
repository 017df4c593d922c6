import type { ReaderEvent } from './reader.events.js';

/** By feed number, the last sequence that a user's rules have passed, or none yet. Null while the user has no rules. */
export type RuleHeads = Map<number, number> | null;

/** May change `heads` in place. */
export function evolveRuleHeads(heads: RuleHeads, { type, data }: ReaderEvent): RuleHeads {
  if (type === 'RulesStopped') return null;
  if (type === 'SourceRemoved') heads?.delete(data.feed);
  if (type !== 'RulesStarted' && type !== 'RulesRan') return heads;
  heads ??= new Map();
  for (const [feed, head] of Object.entries(data.heads)) heads.set(Number(feed), head);
  return heads;
}

/** The last sequence that the rules let a user see. Rules concern only the entries of sources. */
export function passedHead(heads: RuleHeads, { feed, source }: { feed: number; source: string | null }): number {
  return heads && source !== null ? (heads.get(feed) ?? 0) : Infinity;
}
