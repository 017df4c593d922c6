import type { AnyBulkWriteOperation } from 'mongoose';
import { UNHELD, woken } from '../../../../platform/jobs/leased.js';
import { newRow, type PollRow } from './poll-state.js';

/** A change in who wants a feed polled, or how often. With no `url`, the user already subscribes. */
export type SubscriberChange = { user: string; feed: number } & (
  { subscribed: true; url?: string; pendingSource?: string; pollMinutes?: number | null } | { subscribed: false }
);

/** Changes of one kind to one feed. */
type Run = [SubscriberChange, ...SubscriberChange[]];

/** The writes that make these changes, each feed's in order. Like changes to a feed that follow each other share one. */
export function subscriberWrites(changes: SubscriberChange[]): AnyBulkWriteOperation<PollRow>[] {
  const runs: Run[] = [];
  const latest = new Map<number, Run>();
  for (const change of changes) {
    const run = latest.get(change.feed);
    if (run && kindOf(run[0]) === kindOf(change)) run.push(change);
    else {
      const begun: Run = [change];
      runs.push(begun);
      latest.set(change.feed, begun);
    }
  }
  return runs.map(writeOf);
}

function kindOf(change: SubscriberChange): string {
  if (!change.subscribed) return 'leave';
  return `${change.url === undefined ? 'change' : change.pendingSource ? 'wait' : 'start'} ${change.pollMinutes ?? ''}`;
}

function writeOf(run: Run): AnyBulkWriteOperation<PollRow> {
  const [first] = run;
  const filter = { _id: first.feed };
  const users = run.map(({ user }) => user);
  const intervals = (value: number | true): Record<string, number | true> =>
    Object.fromEntries(users.map((user) => [`intervals.${user}`, value]));
  const notPending = { pending: { user: { $in: users } } };
  if (!first.subscribed) {
    const update = { $pull: { watchers: { $in: users }, ...notPending }, $unset: intervals(true) };
    return { updateOne: { filter, update } };
  }
  const due = woken(Date.now());
  const rescheduled = first.pollMinutes
    ? { ...due, $set: { ...due.$set, ...intervals(first.pollMinutes) } }
    : { ...due, $unset: intervals(true) };
  if (first.url === undefined) return { updateOne: { filter, update: rescheduled } };
  const watchers = { $each: users };
  const pending = run.map((change) => ({ user: change.user, source: change.subscribed && change.pendingSource }));
  const subscribers = first.pendingSource
    ? { $addToSet: { watchers, pending: { $each: pending } } }
    : { $addToSet: { watchers }, $pull: notPending };
  const { group, requestedAt, pausedUntil, state } = newRow(first.feed, first.url);
  const $setOnInsert = { group, requestedAt, pausedUntil, state, ...UNHELD };
  return { updateOne: { filter, update: { ...subscribers, ...rescheduled, $setOnInsert }, upsert: true } };
}
