import { Body, Controller, Param, Query, Req, Res } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import { ApiProduces, ApiTags } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { causeOf } from '../../platform/http/access.js';
import { Route } from '../../platform/http/route.js';
import { FileBody } from '../../platform/http/server/bodies.js';
import { IgnoresUnknownFields } from '../../platform/http/server/unknown-fields.js';
import { AnswerHub, ReceiveDelivery } from './callback.commands.js';
import { MAX_DELIVERY_BYTES, type Verification, verificationQuery } from './websub.contract.js';

/** One hub calls back for many feeds, so these routes have no limit for each address. Their keys cannot be guessed. */
@ApiTags('Sources')
@Controller()
@IgnoresUnknownFields
export class WebSubController {
  constructor(private readonly commands: CommandBus) {}

  @Route('GET /websub/:key', {
    summary: 'For WebSub hubs: verify or deny a request',
    access: 'anyone',
    returns: z.string().describe('The challenge.'),
    refusals: { 404: 'Feedlog has made no such request.' },
  })
  @ApiProduces('text/plain')
  async verify(
    @Param('key') key: string,
    @Query({ schema: verificationQuery }) verification: Verification,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    await this.commands.execute(new AnswerHub(key, verification));
    // The challenge is the hub's text, which a browser must not take for a page.
    reply
      .headers({ 'x-content-type-options': 'nosniff', 'cache-control': 'no-store' })
      .type('text/plain; charset=utf-8');
    await reply.send(verification['hub.mode'] === 'denied' ? '' : verification['hub.challenge']);
  }

  @Route('POST /websub/:key', {
    summary: "For WebSub hubs: deliver a feed's new entries",
    description: 'A delivery without a correct `X-Hub-Signature` gets the same answer, and is ignored.',
    access: 'anyone',
    status: 202,
    refusals: { 404: 'No such callback.', 410: 'The subscription has ended.' },
  })
  @FileBody('application/atom+xml', MAX_DELIVERY_BYTES)
  deliver(@Param('key') key: string, @Req() request: FastifyRequest, @Body() body?: Buffer): Promise<void> {
    const { 'content-type': contentType, 'x-hub-signature': signature } = request.headers;
    const delivery = { body: body ?? Buffer.alloc(0), contentType, signature: signature?.toString() };
    return this.commands.execute(new ReceiveDelivery(causeOf(request), key, delivery));
  }
}
