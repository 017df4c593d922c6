import { Controller, Query, Res } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import { ApiTags } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { type AtQuery, atQuery } from '../../../platform/history/history.js';
import { By, type Caller } from '../../../platform/http/access.js';
import { Route } from '../../../platform/http/route.js';
import { serialiseOnce } from '../../../platform/http/serialised-string.js';
import { unreadSchema } from '../entries/entry.contract.js';
import { CountUnread } from './unread.queries.js';

@ApiTags('Entries')
@Controller()
export class UnreadController {
  constructor(private readonly queries: QueryBus) {}

  @Route('GET /unread', { summary: 'Count unread entries', returns: unreadSchema })
  async unread(
    @By() caller: Caller,
    @Query({ schema: atQuery }) { at }: AtQuery,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const unread = await this.queries.execute(new CountUnread(caller.actor, at));
    reply.type('application/json; charset=utf-8').send(serialiseOnce(unread));
  }
}
