import { Body, Controller, Header, Param, Query, UseInterceptors } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import { ApiProduces, ApiTags } from '@nestjs/swagger';
import { z } from 'zod';
import type { PollResult } from '../../feeds/feed/feed.contract.js';
import { By, type Caller } from '../../../platform/http/access.js';
import { FileBody } from '../../../platform/http/server/bodies.js';
import { type Page, pageOf, type PageQuery, pageQuery, positiveInt } from '../../../platform/http/fields.js';
import { type AtQuery, atQuery } from '../../../platform/history/history.js';
import { Route } from '../../../platform/http/route.js';
import { AbsoluteIconUrls } from '../subscriptions/absolute-icon-urls.js';
import { noSuchSource } from '../reader/subscription.decisions.js';
import { GetSourceAt } from '../history/history.queries.js';
import { STALE_CURSOR } from './name-paging.js';
import { ImportOpml } from './opml.commands.js';
import {
  type ImportResult,
  importSchema,
  MAX_OPML_BYTES,
  type NewSourceBody,
  newSourceBody,
  OPML_TYPE,
  refreshSchema,
  type Source,
  type SourceChanges,
  sourceChangesBody,
  sourceSchema,
} from '../subscriptions/subscription.contract.js';
import { ChangeSource } from './change-source.commands.js';
import { AddSource, RefreshAllSources, RefreshSource, RemoveSource } from './source.commands.js';
import { ExportOpml, ListSources } from './source.queries.js';
import { OVER_QUOTA } from '../../accounts/account/storage.contract.js';

const MISSING = { 404: 'No such source or category.' };

@ApiTags('Sources')
@Controller()
@UseInterceptors(AbsoluteIconUrls)
export class SourcesController {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
  ) {}

  @Route('POST /source', {
    summary: "Subscribe to a feed, or to a site's feed",
    description: 'Answers after the first fetch.',
    status: 201,
    returns: sourceSchema,
    refusals: {
      ...MISSING,
      409: 'Already subscribed, or too many sources.',
      422: 'No feed can be read there.',
      ...OVER_QUOTA,
    },
  })
  async add(@By() caller: Caller, @Body({ schema: newSourceBody }) body: NewSourceBody): Promise<Source> {
    return this.one(caller, await this.commands.execute(new AddSource(caller, body)));
  }

  @Route('GET /source', { summary: 'List sources, by name', returns: pageOf(sourceSchema), refusals: STALE_CURSOR })
  list(@By() caller: Caller, @Query({ schema: pageQuery }) page: PageQuery): Promise<Page<Source>> {
    return this.queries.execute(new ListSources(caller.actor, {}, page));
  }

  @Route('GET /sources/:categoryId', {
    summary: "List a category's sources",
    returns: pageOf(sourceSchema),
    refusals: { ...MISSING, ...STALE_CURSOR },
  })
  listInCategory(
    @By() caller: Caller,
    @Param('categoryId', { schema: positiveInt }) category: number,
    @Query({ schema: pageQuery }) page: PageQuery,
  ): Promise<Page<Source>> {
    return this.queries.execute(new ListSources(caller.actor, { category }, page));
  }

  @Route('GET /source/:id', { summary: 'Get a source, now or as it was', returns: sourceSchema, refusals: MISSING })
  get(@By() caller: Caller, @Param('id') id: string, @Query({ schema: atQuery }) { at }: AtQuery): Promise<Source> {
    return at ? this.queries.execute(new GetSourceAt(caller.actor, id, at)) : this.one(caller, id);
  }

  @Route('PUT /source/:id', {
    summary: 'Change the fields that are sent',
    description:
      'A new `url`, and the first or last of `userAgent`, `cookie` and `password`, take effect only if the feed can then be read.',
    returns: sourceSchema,
    refusals: {
      ...MISSING,
      409: 'Another source has that address, or a limit is reached.',
      422: 'No feed can be read there.',
      ...OVER_QUOTA,
    },
  })
  async change(
    @By() caller: Caller,
    @Param('id') id: string,
    @Body({ schema: sourceChangesBody }) changes: SourceChanges,
  ): Promise<Source> {
    await this.commands.execute(new ChangeSource(caller, id, changes));
    return this.one(caller, id);
  }

  @Route('DELETE /source/:id', { summary: 'Unsubscribe; starred and bookmarked entries stay', refusals: MISSING })
  remove(@By() caller: Caller, @Param('id') id: string): Promise<void> {
    return this.commands.execute(new RemoveSource(caller, id));
  }

  @Route('POST /source/:id/refresh', {
    summary: 'Poll a source now',
    returns: refreshSchema,
    refusals: { ...MISSING, 409: 'The source is paused.', ...OVER_QUOTA },
  })
  refresh(@By() caller: Caller, @Param('id') id: string): Promise<PollResult> {
    return this.commands.execute(new RefreshSource(caller, id));
  }

  @Route('POST /refresh', { summary: 'Poll all sources in the background, due or not', status: 202 })
  refreshAll(@By() caller: Caller): Promise<void> {
    return this.commands.execute(new RefreshAllSources(caller));
  }

  @Route('POST /opml', {
    summary: 'Import an OPML file',
    description: 'The subscriptions exist at once, and are fetched in the background.',
    status: 202,
    returns: importSchema,
    refusals: { 409: 'The account would have too many sources, categories or sources with full text.', ...OVER_QUOTA },
  })
  @FileBody(OPML_TYPE, MAX_OPML_BYTES)
  importOpml(@By() caller: Caller, @Body() file?: Buffer): Promise<ImportResult> {
    return this.commands.execute(new ImportOpml(caller, file ?? Buffer.alloc(0)));
  }

  @Route('GET /opml', { summary: 'Export the sources as OPML, without credentials', returns: z.string() })
  @ApiProduces(OPML_TYPE)
  @Header('content-type', `${OPML_TYPE}; charset=utf-8`)
  exportOpml(@By() caller: Caller): Promise<string> {
    return this.queries.execute(new ExportOpml(caller.actor));
  }

  private async one(caller: Caller, source: string): Promise<Source> {
    const [found] = (await this.queries.execute(new ListSources(caller.actor, { source }, { limit: 1 }))).items;
    if (!found) throw noSuchSource();
    return found;
  }
}
