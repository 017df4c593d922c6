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
import { NotFound } from '../../platform/primitives/problems.js';
import { GetEntry } from '../reading/entries/entry.queries.js';
import type { Comment, NewComment } from './comment.contract.js';
import { commentsErased, type CommentWritten, textStream, threadStream } from './comment.events.js';
import { CommentsModel } from './comment.projection.js';
import { MAX_COMMENTS, postComment, threadAggregate } from './thread.js';
import { RequireRoom } from '../accounts/account/storage.commands.js';
import { ProtectEntries } from '../feeds/pruning/prune.commands.js';

const COMMENTS: RateLimit = { what: 'comments', perMinute: 120 };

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

  async execute({ caller, comment: { feed: entry, message, parent = null } }: PostComment): Promise<Comment> {
    await this.limits.take(COMMENTS, caller.actor);
    await this.queries.execute(new GetEntry(caller.actor, entry));
    await this.commands.execute(new RequireRoom([caller.actor]));
    const [author] = await this.queries.execute(new GetUsers([caller.actor]));
    const post = { entry, parent, text: randomId('c'), erased: await this.countErased(entry) };
    // A trial run, so that a comment that will be refused leaves no text behind.
    await this.aggregates.read(threadAggregate, threadStream(entry), (thread) => postComment(thread, post));

    const written: CommentWritten = {
      type: 'CommentWritten',
      data: { text: post.text, entry, author: caller.actor, message },
    };
    await this.aggregates.create(statelessAggregate<CommentWritten>(), textStream(post.text), caller, [written]);
    // The author may have left the feed since the check above, and the text is what keeps the feed from being erased.
    if ((await this.commands.execute(new ConfirmFeedUse(caller, [splitEntryId(entry).feed]))).length > 0) {
      await this.erasures.begin({ ...caller, actor: null }, commentsErased([textStream(post.text)]));
      throw new StreamErased();
    }
    // The thread's stream is kept after its authors' accounts are erased, so only the text's stream names the author.
    const { events } = await this.aggregates.decide(
      threadAggregate,
      threadStream(entry),
      { ...caller, actor: null },
      (thread) => postComment(thread, post),
    );
    const { feed, seq } = splitEntryId(entry);
    if ((await this.commands.execute(new ProtectEntries(caller, feed, [[seq, seq]]))).length > 0) {
      await this.erasures.begin({ ...caller, actor: null }, commentsErased([textStream(post.text)]));
      throw new NotFound('feed: this entry has just been pruned');
    }
    const { data, at } = events[0] as Stamped<(typeof events)[number]>;
    return { id: data.id, feed: String(entry), parent, author: author?.username ?? null, message, createdAt: at };
  }

  /** Erasures are not in the thread's stream, so the read model counts them, and only for a thread near its limit. */
  private async countErased(entry: number): Promise<number> {
    const posted = await this.aggregates.read(threadAggregate, threadStream(entry), (thread) => thread.length);
    if (posted < MAX_COMMENTS) return 0;
    return (await this.comments.model()).countDocuments({ 'posted.entry': entry, message: null });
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

/** Erases a text that was never posted. One that the log shows in its entry's thread is left alone. */
export class EraseUnpostedText extends Command<void> {
  constructor(
    readonly cause: Cause,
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

  async execute({ cause, entry, stream }: EraseUnpostedText): Promise<void> {
    const posted = await this.aggregates
      .read(threadAggregate, threadStream(entry), (thread) => thread.some((text) => textStream(text) === stream))
      .catch(unlessErased);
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
