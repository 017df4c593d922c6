import { Controller, Param, Res } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import { ApiProduces, ApiTags } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { Route } from '../../../platform/http/route.js';
import { GetIcon } from './icon.queries.js';
import { IMAGE_TYPES } from './image-type.js';

const HEADERS = {
  // An SVG that is opened as a page must not run scripts or load anything.
  'content-security-policy': "default-src 'none'; img-src data:; style-src 'unsafe-inline'; sandbox",
  'x-content-type-options': 'nosniff',
  'cache-control': 'private, max-age=604800',
};

@ApiTags('Sources')
@Controller()
export class IconsController {
  constructor(private readonly queries: QueryBus) {}

  @Route('GET /icons/:key', {
    summary: "Get a source's icon",
    description: "The address is the source's `iconUrl`, which cannot be guessed.",
    access: 'anyone',
    returns: z.string(),
    refusals: { 404: 'No such icon.' },
  })
  @ApiProduces(...IMAGE_TYPES)
  async get(@Param('key') key: string, @Res() reply: FastifyReply): Promise<void> {
    const { type, bytes } = await this.queries.execute(new GetIcon(key));
    await reply.headers(HEADERS).type(type).send(bytes);
  }
}
