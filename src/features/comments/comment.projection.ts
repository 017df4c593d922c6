import { Injectable } from '@nestjs/common';
import { type mongo, Schema } from 'mongoose';
import type { Recorded } from '../../platform/event-log/event.js';
import { ReadModel } from '../../platform/projections/read-models/read-model.js';
import type { AccountErased } from '../accounts/account/account.events.js';
import {
  type CommentErased,
  type CommentPosted,
  type CommentWritten,
  type PrivateCommentPosted,
  textsAmong,
  threadsAmong,
} from './comment.events.js';

type Handled = CommentWritten | CommentPosted | PrivateCommentPosted | CommentErased | AccountErased;

export interface CommentDoc {
  /** The text's id. */
  _id: string;
  /** Null once erased, as is `message`. */
  author: string | null;
  message: string | null;
  /** Null until the comment is posted, and no answer shows it. */
  posted: { entry: number; number: number; parent: number | null; at: string } | null;
  /** It has a reply that is not private. */
  replied: boolean;
  /** The only user who may know of a private comment. Unlike `author`, it outlasts the comment's erasure. */
  owner?: string;
}

@Injectable()
export class CommentsModel extends ReadModel<CommentDoc, Handled> {
  readonly name = 'comments';
  readonly types = [
    'CommentWritten',
    'CommentPosted',
    'PrivateCommentPosted',
    'CommentErased',
    'AccountErased',
  ] as const;
  protected readonly schema = new Schema<CommentDoc>({
    _id: String,
    author: String,
    message: String,
    posted: { entry: Number, number: Number, parent: Number, at: String },
    replied: Boolean,
    owner: String,
  })
    .index({ 'posted.entry': 1, 'posted.number': 1 })
    .index(
      { owner: 1, 'posted.entry': 1, 'posted.number': 1 },
      { partialFilterExpression: { owner: { $exists: true } } },
    )
    .index({ author: 1, _id: 1 });

  protected idsOf({ type, data }: Handled): string[] {
    if (type === 'AccountErased') return [];
    if (type === 'CommentWritten' || type === 'PrivateCommentPosted') return [data.text];
    if (type === 'CommentPosted') return data.parent ? [data.text, data.parent.text] : [data.text];
    return textsAmong(data.streams);
  }

  protected override removes({ type, data }: Handled): mongo.Document | undefined {
    if (type === 'AccountErased') return { owner: data.user };
    const entries = type === 'CommentErased' ? threadsAmong(data.streams) : [];
    return entries.length > 0 ? { 'posted.entry': { $in: entries } } : undefined;
  }

  /** A replay after an erasure never meets the text, and must end where the live run did. */
  protected evolve(
    before: CommentDoc | undefined,
    { type, data, at }: Recorded<Handled>,
    _id: string,
  ): CommentDoc | undefined {
    const comment = before ?? { _id, author: null, message: null, posted: null, replied: false };
    if (type === 'CommentWritten')
      return { ...comment, author: data.author, message: 'message' in data ? data.message : data.privateMessage };
    if (type === 'PrivateCommentPosted')
      return { ...comment, owner: data.user, posted: { entry: data.entry, number: data.id, parent: data.parent, at } };
    if (type !== 'CommentPosted') return comment.posted ? { ...comment, author: null, message: null } : undefined;
    if (_id !== data.text) return { ...comment, replied: true };
    return { ...comment, posted: { entry: data.entry, number: data.id, parent: data.parent?.id ?? null, at } };
  }
}
