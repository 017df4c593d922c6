import { Controller, Param, Query } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import { ApiTags } from '@nestjs/swagger';
import { By, type Caller } from '../../../platform/http/access.js';
import { type Page, type PageQuery, pageQuery } from '../../../platform/http/fields.js';
import { type HistoryItem, historyPageSchema } from '../../../platform/history/history.js';
import { Route } from '../../../platform/http/route.js';
import { GetEntryHistory, GetSourceHistory } from './history.queries.js';
import { parseEntryId } from '../entries/entry.contract.js';

@ApiTags('History')
@Controller()
export class HistoryController {
  constructor(private readonly queries: QueryBus) {}

  @Route('GET /source/:id/history', {
    summary: 'List what happened to a source, oldest first',
    description: "Your own events, and the feed's from the fetch that the source began with. It outlasts the source.",
    returns: historyPageSchema,
    refusals: { 404: 'No such source.' },
  })
  ofSource(
    @By() { actor }: Caller,
    @Param('id') id: string,
    @Query({ schema: pageQuery }) page: PageQuery,
  ): Promise<Page<HistoryItem>> {
    return this.queries.execute(new GetSourceHistory(actor, id, page));
  }

  @Route('GET /userfeed/:entryId/history', {
    summary: 'List what happened to an entry, oldest first',
    description: 'Its discovery, each revision with a `diff`, and your own marks.',
    returns: historyPageSchema,
    refusals: { 404: 'No such entry.' },
  })
  ofEntry(
    @By() { actor }: Caller,
    @Param('entryId') id: string,
    @Query({ schema: pageQuery }) page: PageQuery,
  ): Promise<Page<HistoryItem>> {
    return this.queries.execute(new GetEntryHistory(actor, parseEntryId(id), page));
  }
}
