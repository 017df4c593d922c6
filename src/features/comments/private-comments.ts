import type { Aggregate } from '../../platform/event-log/aggregates/aggregate.js';
import type { PrivateCommentPosted } from './comment.events.js';

/**
 * Each user's private comments are numbered on from here, far beyond any thread's ids. Taking ids from the thread would
 * leave gaps there, by which others could count them.
 */
export const FIRST_PRIVATE_ID = 1_000_000_001;

/** The id of the text of each of one user's private comments, in order. */
export type PrivateComments = string[];

export const privateCommentsAggregate: Aggregate<PrivateComments, PrivateCommentPosted> = {
  initial: () => [],
  evolve(comments, { data }) {
    comments.push(data.text);
    return comments;
  },
  snapshotVersion: 1,
  sizeOf: (comments) => 64 * comments.length,
};

export function isPrivateId(id: number | null): boolean {
  return id !== null && id >= FIRST_PRIVATE_ID;
}

export function postPrivateComment(
  comments: PrivateComments,
  comment: Omit<PrivateCommentPosted['data'], 'id'>,
): PrivateCommentPosted[] {
  return [{ type: 'PrivateCommentPosted', data: { ...comment, id: FIRST_PRIVATE_ID + comments.length } }];
}
