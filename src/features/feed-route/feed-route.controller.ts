import { Controller, Param, Query, Req } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import { ApiTags } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { By, type Caller } from '../../platform/http/access.js';
import { type Page, pageOf } from '../../platform/http/fields.js';
import { Route } from '../../platform/http/route.js';
import { refuseUnknownFields } from '../../platform/http/server/unknown-fields.js';
import { type Comment, commentSchema } from '../comments/comment.contract.js';
import { ListComments } from '../comments/comment.queries.js';
import { entryListSchema, type EntryQuery, entryQuery, parseEntryId } from '../reading/entries/entry.contract.js';
import { type EntryPage, ListEntries } from '../reading/entries/entry.queries.js';

const feedQuery = entryQuery.omit({ source: true, category: true });

/** One URL serves two features, `reading` and `comments`, so it belongs to neither. */
@ApiTags('Entries', 'Comments')
@Controller()
export class FeedRouteController {
  constructor(private readonly queries: QueryBus) {}

  @Route('GET /feed/:id', {
    summary: "List an entry's comments, or a source's entries",
    description:
      "An id of digits alone is an entry's, and gives its comments, oldest first. Any other is a source's, and gives its entries, with the filters of `GET /userfeeds`.",
    returns: z.union([entryListSchema, pageOf(commentSchema)]),
    refusals: { 404: 'No such entry or source.' },
  })
  list(
    @By() { actor }: Caller,
    @Param('id') id: string,
    @Query({ schema: feedQuery }) query: EntryQuery,
    @Req() request: FastifyRequest,
  ): Promise<Page<Comment> | EntryPage> {
    if (!/^\d+$/.test(id)) return this.queries.execute(new ListEntries(actor, { ...query, source: id }));
    refuseUnknownFields('query', request.query, { properties: { limit: {}, cursor: {} } });
    return this.queries.execute(new ListComments(actor, parseEntryId(id), query));
  }
}
