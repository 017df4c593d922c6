import { type IQueryHandler, Query, QueryBus, QueryHandler } from '@nestjs/cqrs';
import { z } from 'zod';
import { GetUsers } from '../accounts/account/account.queries.js';
import { decodeToken, encodeToken, type Page, type PageQuery } from '../../platform/http/fields.js';
import { GetEntry } from '../reading/entries/entry.queries.js';
import type { Comment } from './comment.contract.js';
import { type CommentDoc, CommentsModel } from './comment.projection.js';
import { type Ranges, rangesOf } from '../../platform/primitives/ranges.js';
import { entryId, splitEntryId } from '../feeds/feed/feed.contract.js';

const EXPORT_PAGE = 200;

/** Oldest first. Throws `NotFound` unless the user can see the entry. */
export class ListComments extends Query<Page<Comment>> {
  constructor(
    readonly user: string,
    readonly entry: number,
    readonly page: PageQuery,
  ) {
    super();
  }
}

@QueryHandler(ListComments)
export class ListCommentsHandler implements IQueryHandler<ListComments> {
  constructor(
    private readonly comments: CommentsModel,
    private readonly queries: QueryBus,
  ) {}

  async execute({ user, entry, page: { limit, cursor } }: ListComments): Promise<Page<Comment>> {
    const after = cursor ? decodeToken('cursor', z.int(), cursor) : 0;
    await this.queries.execute(new GetEntry(user, entry));
    const docs = await (
      await this.comments.model()
    )
      .find({
        'posted.entry': entry,
        'posted.number': { $gt: after },
        $or: [{ message: { $ne: null } }, { replied: true }],
      })
      .sort({ 'posted.number': 1 })
      .limit(limit + 1)
      .lean();
    const authors = await this.queries.execute(new GetUsers(docs.map(({ author }) => author ?? '')));
    const items = docs.slice(0, limit).flatMap((doc, index) => commentOf(doc, authors[index]?.username ?? null));
    return { items, next: docs.length > limit ? encodeToken(items.at(-1)?.id) : null };
  }
}

/** All of a user's comments, also those on entries that the user no longer has. */
export class ExportComments extends Query<AsyncIterable<Comment>> {
  constructor(
    readonly user: string,
    readonly username: string,
  ) {
    super();
  }
}

@QueryHandler(ExportComments)
export class ExportCommentsHandler implements IQueryHandler<ExportComments> {
  constructor(private readonly comments: CommentsModel) {}

  execute(query: ExportComments): Promise<AsyncIterable<Comment>> {
    return Promise.resolve(this.all(query));
  }

  private async *all({ user, username }: ExportComments): AsyncGenerator<Comment> {
    for (let after: string | undefined = ''; after !== undefined;) {
      const model = await this.comments.model();
      const docs: CommentDoc[] = await model
        .find({ author: user, _id: { $gt: after } })
        .sort({ _id: 1 })
        .limit(EXPORT_PAGE)
        .lean();
      yield* docs.flatMap((doc) => commentOf(doc, username));
      after = docs[EXPORT_PAGE - 1]?._id;
    }
  }
}

/** The entries of a feed that have a comment which is not erased. */
export class GetCommentedEntries extends Query<Ranges> {
  constructor(readonly feed: number) {
    super();
  }
}

@QueryHandler(GetCommentedEntries)
export class GetCommentedEntriesHandler implements IQueryHandler<GetCommentedEntries> {
  constructor(private readonly comments: CommentsModel) {}

  async execute({ feed }: GetCommentedEntries): Promise<Ranges> {
    const filter = { 'posted.entry': { $gt: entryId(feed, 0), $lt: entryId(feed + 1, 0) }, message: { $ne: null } };
    const entries: number[] = await (await this.comments.model()).distinct('posted.entry', filter);
    return rangesOf(entries.map((entry) => splitEntryId(entry).seq));
  }
}

function commentOf({ posted, message }: CommentDoc, author: string | null): Comment[] {
  if (!posted) return [];
  const { number: id, entry, parent, at: createdAt } = posted;
  return [{ id, feed: String(entry), parent, author, message: author && message, createdAt }];
}
