import { Command, CommandBus, CommandHandler, type ICommandHandler, QueryBus } from '@nestjs/cqrs';
import { GetUsers } from '../accounts/account/account.queries.js';
import { statelessAggregate } from '../../platform/event-log/aggregates/aggregate.js';
import { Aggregates } from '../../platform/event-log/aggregates/aggregates.js';
import { Erasures } from '../../platform/event-log/aggregates/erasures.js';
import { StreamErased, unlessErased } from '../../platform/event-log/event-log.js';
import { entryId, splitEntryId } from '../feeds/feed/feed.contract.js';
import { ConfirmFeedUse } from '../feeds/registry/closing.commands.js';
import type { Cause, Stamped } from '../../platform/event-log/event.js';
import type { Caller } from '../../platform/http/access.js';
import { type RateLimit, RateLimits } from '../../platform/http/rate-limits.js';
import { randomId } from '../../platform/primitives/ids.js';
import { Invalid, NotFound } from '../../platform/primitives/problems.js';
import { GetEntry } from '../reading/entries/entry.queries.js';
import type { Comment, NewComment } from './comment.contract.js';
import {
  commentsErased,
  type CommentPosted,
  type CommentWritten,
  type PrivateCommentPosted,
  privateCommentsStream,
  textStream,
  threadStream,
} from './comment.events.js';
import { CommentsModel } from './comment.projection.js';
import { FIRST_PRIVATE_ID, isPrivateId, postPrivateComment, privateCommentsAggregate } from './private-comments.js';
import { MAX_COMMENTS, noSuchParent, postComment, threadAggregate } from './thread.js';
import { RequireRoom } from '../accounts/account/storage.commands.js';
import { ProtectEntries } from '../feeds/pruning/prune.commands.js';

const COMMENTS: RateLimit = { what: 'comments', perMinute: 120 };

/** A comment apart from its words. `text` is the id under which those are stored. */
interface Post {
  entry: number;
  parent: number | null;
  text: string;
}

type Commit = () => Promise<{ events: Stamped<CommentPosted | PrivateCommentPosted>[] }>;

export class PostComment extends Command<Comment> {
  constructor(
    readonly caller: Caller,
    readonly comment: NewComment,
  ) {
    super();
  }
}

@CommandHandler(PostComment)
export class PostCommentHandler implements ICommandHandler<PostComment> {
  constructor(
    private readonly aggregates: Aggregates,
    private readonly queries: QueryBus,
    private readonly limits: RateLimits,
    private readonly comments: CommentsModel,
    private readonly commands: CommandBus,
    private readonly erasures: Erasures,
  ) {}

  async execute({ caller, comment }: PostComment): Promise<Comment> {
    const { feed: entry, message, parent = null, private: isPrivate = isPrivateId(parent) } = comment;
    if (isPrivateId(parent) && !isPrivate) throw new Invalid('private: a reply to a private comment must be private');
    await this.limits.take(COMMENTS, caller.actor);
    await this.queries.execute(new GetEntry(caller.actor, entry));
    await this.commands.execute(new RequireRoom([caller.actor]));
    const [author] = await this.queries.execute(new GetUsers([caller.actor]));
    const post = { entry, parent, text: randomId('c') };
    // The checks come first, so that a comment that will be refused leaves no text behind.
    const commit = await (isPrivate ? this.preparePrivate(caller, post) : this.preparePublic(caller, post));

    const written: CommentWritten = {
      type: 'CommentWritten',
      data: {
        text: post.text,
        entry,
        author: caller.actor,
        ...(isPrivate ? { privateMessage: message } : { message }),
      },
    };
    await this.aggregates.create(statelessAggregate<CommentWritten>(), textStream(post.text), caller, [written]);
    // The author may have left the feed since the check above, and the text is what keeps the feed from being erased.
    if ((await this.commands.execute(new ConfirmFeedUse(caller, [splitEntryId(entry).feed]))).length > 0) {
      await this.erasures.begin({ ...caller, actor: null }, commentsErased([textStream(post.text)]));
      throw new StreamErased();
    }
    const { events } = await commit();
    const { feed, seq } = splitEntryId(entry);
    if ((await this.commands.execute(new ProtectEntries(caller, feed, [[seq, seq]]))).length > 0) {
      await this.erasures.begin({ ...caller, actor: null }, commentsErased([textStream(post.text)]));
      throw new NotFound('feed: this entry has just been pruned');
    }
    const { data, at } = events[0] as Stamped<(typeof events)[number]>;
    return {
      id: data.id,
      feed: String(entry),
      parent,
      author: author?.username ?? null,
      message,
      private: isPrivate,
      createdAt: at,
    };
  }

  private async preparePublic(caller: Caller, post: Post): Promise<Commit> {
    const [stream, erased] = [threadStream(post.entry), await this.countErased(post.entry)];
    await this.aggregates.read(threadAggregate, stream, (thread) => postComment(thread, { ...post, erased }));
    // The thread's stream is kept after its authors' accounts are erased, so only the text's stream names the author.
    const cause = { ...caller, actor: null };
    return () =>
      this.aggregates.decide(threadAggregate, stream, cause, (thread) => postComment(thread, { ...post, erased }));
  }

  private async preparePrivate(caller: Caller, post: Post): Promise<Commit> {
    const [user, { entry, parent }] = [caller.actor, post];
    if (parent !== null) {
      const filter = { 'posted.entry': entry, 'posted.number': parent, ...(isPrivateId(parent) && { owner: user }) };
      if (!(await (await this.comments.model()).exists(filter))) throw noSuchParent(parent);
    }
    return () =>
      this.aggregates.decide(privateCommentsAggregate, privateCommentsStream(user), caller, (comments) =>
        postPrivateComment(comments, { user, ...post }),
      );
  }

  /** Erasures are not in the thread's stream, so the read model counts them, and only for a thread near its limit. */
  private async countErased(entry: number): Promise<number> {
    const posted = await this.aggregates.read(threadAggregate, threadStream(entry), (thread) => thread.length);
    if (posted < MAX_COMMENTS) return 0;
    const filter = { 'posted.entry': entry, 'posted.number': { $lt: FIRST_PRIVATE_ID }, message: null };
    return (await this.comments.model()).countDocuments(filter);
  }
}

/** Its author may erase a comment even after leaving the feed. */
export class EraseComment extends Command<void> {
  constructor(
    readonly caller: Caller,
    readonly entry: number,
    readonly id: number,
  ) {
    super();
  }
}

@CommandHandler(EraseComment)
export class EraseCommentHandler implements ICommandHandler<EraseComment> {
  constructor(
    private readonly comments: CommentsModel,
    private readonly erasures: Erasures,
  ) {}

  async execute({ caller, entry, id }: EraseComment): Promise<void> {
    const model = await this.comments.model();
    const comment = await model.exists({ 'posted.entry': entry, 'posted.number': id, author: caller.actor });
    if (!comment) throw new NotFound('id: you have no comment with this id on this entry');
    await this.erasures.begin({ ...caller, actor: null }, commentsErased([textStream(comment._id)]));
  }
}

/** Erases a text that was never posted. One that the log shows as posted is left alone. */
export class EraseUnpostedText extends Command<void> {
  constructor(
    readonly cause: Cause,
    readonly author: string,
    readonly entry: number,
    readonly stream: string,
  ) {
    super();
  }
}

@CommandHandler(EraseUnpostedText)
export class EraseUnpostedTextHandler implements ICommandHandler<EraseUnpostedText> {
  constructor(
    private readonly aggregates: Aggregates,
    private readonly erasures: Erasures,
  ) {}

  async execute({ cause, author, entry, stream }: EraseUnpostedText): Promise<void> {
    const hasText = (texts: string[]): boolean => texts.some((text) => textStream(text) === stream);
    const posted =
      (await this.aggregates.read(threadAggregate, threadStream(entry), hasText).catch(unlessErased)) ||
      (await this.aggregates
        .read(privateCommentsAggregate, privateCommentsStream(author), hasText)
        .catch(unlessErased));
    if (!posted) await this.erasures.begin(cause, commentsErased([stream]));
  }
}

/** Erases the threads of closed feeds, which hold only the places of erased comments. */
export class EraseThreads extends Command<void> {
  constructor(
    readonly cause: Cause,
    readonly feeds: number[],
  ) {
    super();
  }
}

@CommandHandler(EraseThreads)
export class EraseThreadsHandler implements ICommandHandler<EraseThreads> {
  constructor(
    private readonly comments: CommentsModel,
    private readonly erasures: Erasures,
  ) {}

  async execute({ cause, feeds }: EraseThreads): Promise<void> {
    const $or = feeds.map((feed) => ({ 'posted.entry': { $gt: entryId(feed, 0), $lt: entryId(feed + 1, 0) } }));
    const entries: number[] = await (await this.comments.model()).distinct('posted.entry', { $or });
    if (entries.length > 0)
      await this.erasures.begin({ ...cause, actor: null }, commentsErased(entries.map(threadStream)));
  }
}
