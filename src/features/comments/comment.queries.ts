import { type IQueryHandler, Query, QueryBus, QueryHandler } from '@nestjs/cqrs';
import type { mongo } from 'mongoose';
import { z } from 'zod';
import { GetUsers } from '../accounts/account/account.queries.js';
import { decodeToken, encodeToken, type Page, type PageQuery } from '../../platform/http/fields.js';
import { GetEntry } from '../reading/entries/entry.queries.js';
import type { Comment } from './comment.contract.js';
import { type CommentDoc, CommentsModel } from './comment.projection.js';
import { FIRST_PRIVATE_ID, isPrivateId } from './private-comments.js';
import { type Ranges, rangesOf } from '../../platform/primitives/ranges.js';
import { entryId, splitEntryId } from '../feeds/feed/feed.contract.js';

const EXPORT_PAGE = 200;

/** The last public and the last private id that were listed. A cursor from an earlier version has only the first. */
const cursorSchema = z.union([z.tuple([z.int(), z.int()]), z.int().transform((id) => [id, 0] as const)]);

/** The entry's public comments and the user's private ones, oldest first. Throws `NotFound` unless the user can see the entry. */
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
    const [afterPublic, afterPrivate] = cursor ? decodeToken('cursor', cursorSchema, cursor) : [0, 0];
    await this.queries.execute(new GetEntry(user, entry));
    const model = await this.comments.model();
    const own = { owner: user, 'posted.entry': entry };
    // The parents of the user's private comments, with null for no parent. An erased one stays, for this user alone.
    const parents: (number | null)[] = await model.distinct('posted.parent', own);
    const shown = { $or: [{ message: { $ne: null } }, { replied: true }, { 'posted.number': { $in: parents } }] };
    const find = (filter: mongo.Document): Promise<CommentDoc[]> =>
      model
        .find({ ...filter, ...shown })
        .sort({ 'posted.number': 1 })
        .limit(limit + 1)
        .lean<CommentDoc[]>();
    const docs = mergedByTime(
      await find({ 'posted.entry': entry, 'posted.number': { $gt: afterPublic, $lt: FIRST_PRIVATE_ID } }),
      parents.length > 0 ? await find({ ...own, 'posted.number': { $gt: afterPrivate } }) : [],
    );
    const authors = await this.queries.execute(new GetUsers(docs.map(({ author }) => author ?? '')));
    const items = docs.slice(0, limit).flatMap((doc, index) => commentOf(doc, authors[index]?.username ?? null));
    const lastId = (isPrivate: boolean): number | undefined => items.findLast((each) => each.private === isPrivate)?.id;
    const next = encodeToken([lastId(false) ?? afterPublic, lastId(true) ?? afterPrivate]);
    return { items, next: docs.length > limit ? next : null };
  }
}

/** Each list keeps its own order, even where a clock disagrees with it. */
function mergedByTime(first: CommentDoc[], second: CommentDoc[]): CommentDoc[] {
  const timeOf = ({ posted }: CommentDoc): string => posted?.at ?? '';
  const [merged, rest] = [[] as CommentDoc[], [...second]];
  for (const doc of first) {
    const later = rest.findIndex((each) => timeOf(each) >= timeOf(doc));
    merged.push(...rest.splice(0, later < 0 ? rest.length : later), doc);
  }
  return [...merged, ...rest];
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
  return [{ id, feed: String(entry), parent, author, message: author && message, private: isPrivateId(id), createdAt }];
}
