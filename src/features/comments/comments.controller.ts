import { Body, Controller, Header, Param, Query, Req } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import { ApiTags } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { By, type Caller } from '../../platform/http/access.js';
import { type Page, pageOf, positiveInt } from '../../platform/http/fields.js';
import { Route } from '../../platform/http/route.js';
import { refuseUnknownFields } from '../../platform/http/unknown-fields.js';
import { ListEntries } from '../reading/entries/entry.queries.js';
import { EraseComment, PostComment } from './comment.commands.js';
import { type Comment, commentSchema, type NewComment, newCommentBody } from './comment.contract.js';
import { ListComments } from './comment.queries.js';
import { entryListJson, JSON_TYPE } from '../reading/entries/entry.contract.js';
import { entryListSchema, type EntryQuery, entryQuery, parseEntryId } from '../reading/entries/entry.contract.js';

const feedQuery = entryQuery.omit({ source: true, category: true });

@ApiTags('Comments')
@Controller()
export class CommentsController {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
  ) {}

  @Route('POST /comment', {
    summary: 'Comment on an entry, or reply to a comment',
    status: 201,
    returns: commentSchema,
    refusals: { 404: 'No such entry or parent.', 409: 'The entry has too many comments.' },
  })
  post(@By() caller: Caller, @Body({ schema: newCommentBody }) comment: NewComment): Promise<Comment> {
    return this.commands.execute(new PostComment(caller, comment));
  }

  @Route('GET /feed/:id', {
    summary: "List an entry's comments, or a source's entries",
    description:
      "An id of digits alone is an entry's, and gives its comments, oldest first. Any other is a source's, and gives its entries, with the filters of `GET /userfeeds`.",
    returns: z.union([entryListSchema, pageOf(commentSchema)]),
    refusals: { 404: 'No such entry or source.' },
  })
  @Header('content-type', JSON_TYPE)
  async list(
    @By() { actor }: Caller,
    @Param('id') id: string,
    @Query({ schema: feedQuery }) query: EntryQuery,
    @Req() request: FastifyRequest,
  ): Promise<Page<Comment> | Buffer> {
    if (/^\d+$/.test(id)) {
      refuseUnknownFields('query', request.query, { properties: { limit: {}, cursor: {} } });
      return this.queries.execute(new ListComments(actor, parseEntryId(id), query));
    }
    return entryListJson(await this.queries.execute(new ListEntries(actor, { ...query, source: id })), query.content);
  }

  @Route('DELETE /feed/:entryId/comments/:id', {
    summary: 'Erase your comment; its replies stay',
    refusals: { 404: 'No such comment of yours.' },
  })
  erase(
    @By() caller: Caller,
    @Param('entryId') entry: string,
    @Param('id', { schema: positiveInt }) id: number,
  ): Promise<void> {
    return this.commands.execute(new EraseComment(caller, parseEntryId(entry), id));
  }
}
