import type { Erasure, Event, EventKinds } from '../../platform/event-log/event.js';

/**
 * Alone in `comment-TEXT`, so that it can be erased. `text` is a random id. A private comment's words have a field of their
 * own, which the operator's view of the log leaves out.
 */
export type CommentWritten = Event<
  'CommentWritten',
  { text: string; entry: number; author: string } & ({ message: string } | { privateMessage: string })
>;

/** In `thread-ENTRY`. It commits the comment. */
export type CommentPosted = Event<
  'CommentPosted',
  { entry: number; id: number; text: string; parent: { id: number; text: string } | null }
>;

/** In `private-comments-USER`. It commits the comment, and leaves no trace in the entry's thread. */
export type PrivateCommentPosted = Event<
  'PrivateCommentPosted',
  { user: string; entry: number; id: number; text: string; parent: number | null }
>;

/** Names texts, or the whole threads of an erased feed. It has no actor, which would tie a user to a thread for ever. */
export type CommentErased = Erasure<'CommentErased'>;

export const commentEvents: EventKinds<CommentWritten | CommentPosted | PrivateCommentPosted | CommentErased> = {
  CommentWritten: { secrets: ['privateMessage'] },
  PrivateCommentPosted: {},
  CommentPosted: {},
  CommentErased: { erases: true },
};

const TEXT_PREFIX = 'comment-';
const THREAD_PREFIX = 'thread-';

export function textStream(text: string): string {
  return TEXT_PREFIX + text;
}

export function commentsErased(streams: string[]): CommentErased {
  return { type: 'CommentErased', data: { streams } };
}

export function textsAmong(streams: string[]): string[] {
  return streams.filter((stream) => stream.startsWith(TEXT_PREFIX)).map((stream) => stream.slice(TEXT_PREFIX.length));
}

export function threadStream(entry: number): string {
  return THREAD_PREFIX + entry;
}

export function privateCommentsStream(user: string): string {
  return `private-comments-${user}`;
}

/** The entries whose threads are among `streams`. */
export function threadsAmong(streams: string[]): number[] {
  return streams.flatMap((stream) =>
    stream.startsWith(THREAD_PREFIX) ? Number(stream.slice(THREAD_PREFIX.length)) : [],
  );
}
