import type { Aggregate } from '../../platform/event-log/aggregates/aggregate.js';
import { Conflict, NotFound } from '../../platform/primitives/problems.js';
import type { CommentPosted } from './comment.events.js';

export const MAX_COMMENTS = 50_000;

/** The id of each comment's text, in order. A comment's own id is its place, from 1. */
export type Thread = string[];

export const threadAggregate: Aggregate<Thread, CommentPosted> = {
  initial: () => [],
  evolve(thread, { data }) {
    thread.push(data.text);
    return thread;
  },
  snapshotVersion: 1,
  sizeOf: (thread) => 64 * thread.length,
};

/** `erased` is how many of the thread's comments are erased. Those keep their ids, but leave room for others. */
export function postComment(
  thread: Thread,
  { entry, text, parent, erased = 0 }: { entry: number; text: string; parent: number | null; erased?: number },
): CommentPosted[] {
  if (thread.length - erased >= MAX_COMMENTS) throw new Conflict(`An entry has at most ${MAX_COMMENTS} comments.`);
  const data = { entry, id: thread.length + 1, text };
  if (parent === null) return [{ type: 'CommentPosted', data: { ...data, parent } }];
  const parentText = thread[parent - 1];
  if (parentText === undefined) throw noSuchParent(parent);
  return [{ type: 'CommentPosted', data: { ...data, parent: { id: parent, text: parentText } } }];
}

export function noSuchParent(parent: number): NotFound {
  return new NotFound(`parent: comment ${parent} is not on this entry`);
}
