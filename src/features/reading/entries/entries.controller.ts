import { Controller, Param, Query, Res } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import { ApiTags } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { type AtQuery, atQuery } from '../../../platform/history/history.js';
import { By, type Caller } from '../../../platform/http/access.js';
import { Route } from '../../../platform/http/route.js';
import { ETAG, NO_ENTRY, NO_SCOPE, sendEntry } from './entry-answers.js';
import { entryListSchema, type EntryQuery, entryQuery, entrySchema, parseEntryId } from './entry.contract.js';
import { type EntryPage, GetEntry, GetEntryAt, ListEntries } from './entry.queries.js';

@ApiTags('Entries')
@Controller()
export class EntriesController {
  constructor(private readonly queries: QueryBus) {}

  @Route('GET /userfeeds', { summary: 'List entries, newest first', returns: entryListSchema, refusals: NO_SCOPE })
  list(@By() caller: Caller, @Query({ schema: entryQuery }) query: EntryQuery): Promise<EntryPage> {
    return this.queries.execute(new ListEntries(caller.actor, query));
  }

  @Route('GET /userfeed/:entryId', {
    summary: 'Get an entry, with its ETag',
    returns: entrySchema,
    headers: ETAG,
    refusals: NO_ENTRY,
  })
  async one(
    @By() caller: Caller,
    @Param('entryId') id: string,
    @Query({ schema: atQuery }) { at }: AtQuery,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const [user, entry] = [caller.actor, parseEntryId(id)];
    sendEntry(reply, await this.queries.execute(at ? new GetEntryAt(user, entry, at) : new GetEntry(user, entry)));
  }
}
