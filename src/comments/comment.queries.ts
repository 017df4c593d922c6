import { type IQueryHandler, Query, QueryBus, QueryHandler } from '@nestjs/cqrs';
import { z } from 'zod';
import { GetUsers } from '../accounts/account.queries.js';
import { decodeToken, encodeToken, type Page, type PageQuery } from '../http/fields.js';
import { GetEntry } from '../reading/entry.queries.js';
import type { Comment } from './comment.contract.js';
import { CommentsModel } from './comment.projection.js';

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
    const items = docs.slice(0, limit).flatMap(({ posted, message }, index): Comment[] => {
      const author = authors[index]?.username ?? null;
      return posted
        ? [
            {
              id: posted.number,
              feed: String(entry),
              parent: posted.parent,
              author,
              message: author && message,
              createdAt: posted.at,
            },
          ]
        : [];
    });
    return { items, next: docs.length > limit ? encodeToken(items.at(-1)?.id) : null };
  }
}
