import { Body, Controller, Headers, Param, Res } from '@nestjs/common';
import { ApiExcludeController } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { By, type Caller } from '../../platform/http/access.js';
import { Route } from '../../platform/http/route.js';
import { webUrl } from '../../platform/outbound/requests/http-request.js';
import { NotFound, Unavailable } from '../../platform/primitives/problems.js';
import { MediaFetcher } from './media-fetcher.js';
import { MediaKeys } from './media-keys.js';
import { mediaBody, type SignedMedia, signedMediaSchema } from './media.contract.js';

/** The policy keeps an SVG file that is opened by itself from running scripts or loading anything. */
const HEADERS = {
  'content-security-policy': "default-src 'none'; style-src 'unsafe-inline'; img-src data:; media-src 'self'; sandbox",
  'x-content-type-options': 'nosniff',
  'cross-origin-resource-policy': 'same-origin',
  'cache-control': 'private, max-age=604800',
};

/** The web reader's proxy for images, audio and video, so that publishers do not see who reads what. No part of the API. */
@ApiExcludeController()
@Controller()
export class MediaController {
  constructor(
    private readonly keys: MediaKeys,
    private readonly fetcher: MediaFetcher,
  ) {}

  @Route('POST /media', { summary: 'Sign addresses for the proxy', returns: signedMediaSchema })
  sign(@By() { actor }: Caller, @Body({ schema: mediaBody }) { urls }: { urls: string[] }): SignedMedia {
    return {
      urls: urls.map((text) => webUrl(text)).map((url) => (url ? `media/${this.keys.keyOf(actor, url.href)}` : null)),
    };
  }

  @Route('GET /media/:key', { summary: 'Get a file through the proxy', status: 200 })
  async load(
    @By() { actor }: Caller,
    @Param('key') key: string,
    @Headers('range') range: string | undefined,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const url = this.keys.urlOf(actor, key);
    if (!url) throw new NotFound('key: was not signed for this account. POST /media signs addresses.');
    const leaving = new AbortController();
    reply.raw.once('close', () => leaving.abort(new Unavailable('The browser closed the connection.')));
    const { status, type, body, contentRange } = await this.fetcher.fetch(actor, url, range, leaving.signal);
    if (contentRange) reply.headers({ 'content-range': contentRange, 'accept-ranges': 'bytes' });
    await reply.status(status).headers(HEADERS).type(type).send(body);
  }
}
