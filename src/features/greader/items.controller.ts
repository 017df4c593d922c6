import { Body, Controller, Header, Query, Req } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import { ApiParam, ApiProduces } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { By, type Caller } from '../../platform/http/access.js';
import { Route } from '../../platform/http/route.js';
import { Invalid } from '../../platform/primitives/problems.js';
import { GetArrivedEntries, ListArrivals } from '../reading/entries/arrival.queries.js';
import { FlagEntries } from '../reading/marking/mark.commands.js';
import { atomOf } from './atom.js';
import {
  type Contents,
  contentsSchema,
  type EditTagForm,
  editTagForm,
  type ItemRefs,
  itemRefsSchema,
  type ItemsForm,
  itemsForm,
  type MarkAllForm,
  markAllForm,
  MAX_IDS,
  type StreamQuery,
  streamQuery,
} from './greader.contract.js';
import { contentsOf } from './items.js';
import { marksOf, READING_LIST } from './names.js';
import { FormRoute, MISSING, OK, PathStream, STREAM_IN_PATH, ReaderApi } from './reader-route.js';
import { Streams } from './streams.js';
import { READROPS_PREFIX } from './route-variants.js';

const ATOM_TYPE = 'application/atom+xml';
const MAX_MEGABYTES_BY_ID = 100;

const CONTENTS = { summary: "List a stream's items, latest arrival first", returns: contentsSchema, refusals: MISSING };
const CONTENTS_BY_ID = { summary: 'Get items by id', returns: contentsSchema };

@ReaderApi
@Controller('reader')
export class ItemsController {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
    private readonly streams: Streams,
  ) {}

  @Route('GET /api/0/stream/items/ids', { summary: "List a stream's ids", returns: itemRefsSchema, refusals: MISSING })
  async ids(
    @By() caller: Caller,
    @Query({ schema: streamQuery }) query: StreamQuery,
    @Req() { url }: FastifyRequest,
  ): Promise<ItemRefs> {
    const { arrivals, continuation } = await this.streams.ids(caller.actor, query, MAX_IDS);
    // Readrops fails on any field but `id`, and matches an id to its item only if both have 16 digits.
    const forReadrops = url.startsWith(READROPS_PREFIX);
    const itemRefs = arrivals.map(({ id, arrivedAt }) =>
      forReadrops ? { id: String(id).padStart(16, '0') } : { id: String(id), timestampUsec: String(arrivedAt) },
    );
    return { itemRefs, continuation };
  }

  @Route('GET /api/0/stream/contents', CONTENTS)
  contents(@By() caller: Caller, @Query({ schema: streamQuery }) query: StreamQuery): Promise<Contents> {
    return this.streams.contents(caller.actor, query);
  }

  @Route('GET /api/0/stream/contents/*', CONTENTS)
  @ApiParam(STREAM_IN_PATH)
  contentsAt(
    @By() caller: Caller,
    @PathStream() stream: string,
    @Query({ schema: streamQuery }) query: StreamQuery,
  ): Promise<Contents> {
    return this.contents(caller, { ...query, s: stream || query.s });
  }

  @Route('GET /atom/*', { summary: "A stream's items as Atom", returns: z.string(), refusals: MISSING })
  @ApiParam(STREAM_IN_PATH)
  @ApiProduces(ATOM_TYPE)
  @Header('content-type', `${ATOM_TYPE}; charset=utf-8`)
  async atom(
    @By() caller: Caller,
    @PathStream() stream: string,
    @Query({ schema: streamQuery }) query: StreamQuery,
  ): Promise<string> {
    return atomOf(await this.contentsAt(caller, stream, query));
  }

  @FormRoute('/api/0/stream/items/contents', CONTENTS_BY_ID)
  async items(@By() caller: Caller, @Body({ schema: itemsForm }) { i }: ItemsForm): Promise<Contents> {
    const query = new GetArrivedEntries(caller.actor, [...new Set(i)], MAX_MEGABYTES_BY_ID * 1e6);
    const { entries, complete } = await this.queries.execute(query);
    if (!complete) throw new Invalid(`i: these items pass ${MAX_MEGABYTES_BY_ID} MB. Ask for fewer at once`);
    return contentsOf(READING_LIST, entries);
  }

  @Route('GET /api/0/stream/items/contents', CONTENTS_BY_ID)
  itemsInQuery(@By() caller: Caller, @Query({ schema: itemsForm }) query: ItemsForm): Promise<Contents> {
    return this.items(caller, query);
  }

  @FormRoute('/api/0/edit-tag', {
    summary: 'Mark items read or unread, star or unstar them, and add or remove labels',
    refusals: { 409: 'The account would have too many labels.' },
  })
  async editTag(@By() caller: Caller, @Body({ schema: editTagForm }) { i, a, r }: EditTagForm): Promise<string> {
    const changes = {
      ...marksOf(
        a.map(({ tag }) => tag),
        r.map(({ tag }) => tag),
      ),
      addLabels: a.flatMap(({ label }) => label ?? []),
      removeLabels: r.flatMap(({ label }) => label ?? []),
    };
    await this.commands.execute(new FlagEntries(caller, { ids: i }, changes));
    return OK;
  }

  @FormRoute('/api/0/mark-all-as-read', { summary: 'Mark a stream read', refusals: MISSING })
  async markAll(@By() caller: Caller, @Body({ schema: markAllForm }) { s, ts }: MarkAllForm): Promise<string> {
    const filter = await this.streams.filterOf(caller.actor, [s]);
    if (!filter || filter.flags.is_read) return OK;
    const { source, category, labels, flags } = filter;
    const unread = { ...filter, flags: { ...flags, is_read: false }, to: ts?.last };
    // A source or a category can be marked whole, without listing its entries.
    const listed =
      ts || flags.is_starred || labels?.length || source === null
        ? await this.queries.execute(new ListArrivals(caller.actor, unread, { order: 'oldest', limit: Infinity }))
        : undefined;
    const ids = listed?.map(({ id }) => id);
    await this.commands.execute(
      new FlagEntries(caller, { source: source ?? undefined, category, ids }, { is_read: true }),
    );
    return OK;
  }
}
