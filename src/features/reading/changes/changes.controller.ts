import { Controller, Query, Req, Res, StreamableFile, UseInterceptors } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import { ApiProduces, ApiTags } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { By, type Caller, type Principal } from '../../../platform/http/access.js';
import { Route } from '../../../platform/http/route.js';
import { AbsoluteIconUrls } from '../subscriptions/absolute-icon-urls.js';
import { ChangeStreams } from './change-streams.js';
import { type ChangesQuery, changesQuery, changesSchema } from './changes.contract.js';
import { type ChangesPage, ListChanges } from './changes.queries.js';

const EVENT_STREAM = 'text/event-stream';

@ApiTags('Entries')
@Controller()
@UseInterceptors(AbsoluteIconUrls)
export class ChangesController {
  constructor(
    private readonly queries: QueryBus,
    private readonly streams: ChangeStreams,
  ) {}

  @Route('GET /changes', {
    summary: 'List what changed since a cursor',
    description:
      'Categories, sources, entries and flags, each as it is now. `limit` counts them all together. With `cursor=now`, only later changes count.',
    returns: changesSchema,
    refusals: { 410: "The cursor is from before a restore, or another account's. Drop your copy, and send none." },
  })
  list(@By() caller: Caller, @Query({ schema: changesQuery }) query: ChangesQuery): Promise<ChangesPage> {
    return this.queries.execute(new ListChanges(caller.actor, query));
  }

  @Route('GET /changes/stream', {
    summary: 'Be told when there are changes',
    description:
      'Server-sent events: `changed` whenever `GET /changes` has more. The stream ends with its token, and after a day. ' +
      'A user may have 100 open on a node.',
    returns: z.string().meta({ example: 'event: changed\ndata: {}\n\n' }),
  })
  @ApiProduces(EVENT_STREAM)
  async stream(
    @Req() request: FastifyRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<StreamableFile> {
    const stream = await this.streams.open(request.user as Principal, 'last-event-id' in request.headers);
    reply.headers({
      'cache-control': 'no-store, no-transform',
      // Without this, nginx would hold the events back until its buffer is full.
      'x-accel-buffering': 'no',
      // A connection that stayed open after its stream would keep a stopping server waiting.
      connection: 'close',
    });
    // Nest destroys a `StreamableFile`'s stream when the connection closes.
    return new StreamableFile(stream, { type: EVENT_STREAM });
  }
}
