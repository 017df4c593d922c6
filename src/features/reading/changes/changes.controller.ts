import { Controller, Query, UseInterceptors } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import { ApiTags } from '@nestjs/swagger';
import { By, type Caller } from '../../../platform/http/access.js';
import { Route } from '../../../platform/http/route.js';
import { AbsoluteIconUrls } from '../subscriptions/absolute-icon-urls.js';
import { type ChangesQuery, changesQuery, changesSchema } from './changes.contract.js';
import { type ChangesPage, ListChanges } from './changes.queries.js';

@ApiTags('Entries')
@Controller()
@UseInterceptors(AbsoluteIconUrls)
export class ChangesController {
  constructor(private readonly queries: QueryBus) {}

  @Route('GET /changes', {
    summary: 'List what changed since a cursor',
    description: 'Categories, sources, entries and flags, each as it is now. `limit` counts them all together.',
    returns: changesSchema,
    refusals: { 410: "The cursor is from before a restore, or another account's. Drop your copy, and send none." },
  })
  list(@By() caller: Caller, @Query({ schema: changesQuery }) query: ChangesQuery): Promise<ChangesPage> {
    return this.queries.execute(new ListChanges(caller.actor, query));
  }
}
