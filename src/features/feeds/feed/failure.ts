import type { FeedHeader } from './feed.contract.js';

type Failure = FeedHeader['failure'];

/** A run of failures keeps the time of its first. */
export function failureAfter(before: Failure, reason: string, at: string): Failure {
  return { reason, since: before?.since ?? at };
}

export function failureNoLaterThan(failure: Failure, at: string): Failure {
  return failure && { ...failure, since: failure.since < at ? failure.since : at };
}
