import { Body, Controller, Param, Query, Req, Res } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import { ApiProduces, ApiResponse, ApiTags } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { Settings } from '../../platform/config/settings.js';
import { ATOM_TYPE } from '../../platform/html/xml.js';
import { By, type Caller } from '../../platform/http/access.js';
import { type Page, pageOf, type PageQuery, pageQuery, paginate } from '../../platform/http/fields.js';
import { publicUrl } from '../../platform/http/origin.js';
import { Route } from '../../platform/http/route.js';
import { NotFound } from '../../platform/primitives/problems.js';
import { OVER_QUOTA } from '../accounts/account/storage.contract.js';
import { CreateShare, RevokeShare } from './share.commands.js';
import { type NewShareBody, newShareBody, type Share, sharedFeedQuery, shareSchema } from './share.contract.js';
import { addressOf, GetSharedFeed, ListShares, withoutKey } from './share.queries.js';
import { isUnchanged, Validators } from './validators.js';

/** No cache may answer after a revocation, and no browser or search engine may pass the address on. */
const FEED_HEADERS = {
  'cache-control': 'private, no-cache',
  'content-security-policy': "sandbox; default-src 'none'",
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
  'x-robots-tag': 'noindex',
};

@ApiTags('Shares')
@Controller()
export class SharesController {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
    private readonly validators: Validators,
    private readonly settings: Settings,
  ) {}

  @Route('POST /shares', {
    summary: 'Publish a list as an Atom feed, at a secret address',
    description: 'It takes the filters of `GET /userfeeds`.',
    status: 201,
    returns: shareSchema,
    refusals: { 404: 'No such source or category.', 409: 'Too many shares.', ...OVER_QUOTA },
  })
  async create(
    @By() caller: Caller,
    @Body({ schema: newShareBody }) { name, includePrivate }: NewShareBody,
    @Req() request: FastifyRequest,
  ): Promise<Share> {
    // The filters are stored as they were sent, so that they are read as `GET /userfeeds` reads them at the time.
    const sent = Object.entries(request.body as object);
    const filters = Object.fromEntries(sent.filter(([field]) => field !== 'name' && field !== 'includePrivate'));
    const id = await this.commands.execute(new CreateShare(caller, { name, filters, includePrivate }));
    const share = (await this.sharesOf(caller, request)).find((each) => each.id === id);
    if (!share) throw new NotFound('share: it was revoked meanwhile');
    return share;
  }

  @Route('GET /shares', { summary: 'List shares, oldest first', returns: pageOf(shareSchema) })
  async list(
    @By() caller: Caller,
    @Query({ schema: pageQuery }) page: PageQuery,
    @Req() request: FastifyRequest,
  ): Promise<Page<Share>> {
    return paginate(await this.sharesOf(caller, request), ({ createdAt, id }) => createdAt + id, page);
  }

  @Route('DELETE /shares/:id', { summary: "Revoke a share's address", refusals: { 404: 'No such share.' } })
  revoke(@By() caller: Caller, @Param('id') id: string): Promise<void> {
    return this.commands.execute(new RevokeShare(caller, id));
  }

  @Route('GET /shared.atom', {
    summary: 'Read a share',
    access: 'public',
    returns: z.string(),
    headers: { ETag: 'For `If-None-Match`.', 'Last-Modified': 'For `If-Modified-Since`.' },
    refusals: { 404: 'No share has this key.', 410: "The share's source or category was deleted." },
  })
  @ApiProduces(ATOM_TYPE)
  @ApiResponse({ status: 304, description: 'The feed is unchanged.' })
  async feed(
    @Query({ schema: sharedFeedQuery }) { key }: { key: string },
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const { share, atom } = await this.queries.execute(new GetSharedFeed(key, publicUrl(this.settings, request)));
    const version = this.validators.of(share, atom);
    const modified = new Date(version.modified * 1000).toUTCString();
    reply.headers({ ...FEED_HEADERS, etag: version.etag, 'last-modified': modified });
    if (isUnchanged(request.headers, version)) reply.status(304).send();
    else reply.type(`${ATOM_TYPE}; charset=utf-8`).send(atom);
  }

  private async sharesOf({ actor }: Caller, request: FastifyRequest): Promise<Share[]> {
    const origin = publicUrl(this.settings, request);
    const shares = await this.queries.execute(new ListShares(actor));
    return shares.map((share) => ({ ...withoutKey(share), url: addressOf(origin, share) }));
  }
}
