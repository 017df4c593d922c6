import type { Erasure, Event, EventKinds } from '../../platform/event-log/event.js';

/** Alone in `comment-TEXT`, so that it can be erased. `text` is a random id. */
export type CommentWritten = Event<'CommentWritten', { text: string; entry: number; author: string; message: string }>;

/** In `thread-ENTRY`. It commits the comment. */
export type CommentPosted = Event<
  'CommentPosted',
  { entry: number; id: number; text: string; parent: { id: number; text: string } | null }
>;

/** Names texts, or the whole threads of an erased feed. It has no actor, which would tie a user to a thread for ever. */
export type CommentErased = Erasure<'CommentErased'>;

export const commentEvents: EventKinds<CommentWritten | CommentPosted | CommentErased> = {
  CommentWritten: {},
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

/** The entries whose threads are among `streams`. */
export function threadsAmong(streams: string[]): number[] {
  return streams.flatMap((stream) =>
    stream.startsWith(THREAD_PREFIX) ? Number(stream.slice(THREAD_PREFIX.length)) : [],
  );
}
