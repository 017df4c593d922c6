import { Body, Controller, Header, Req } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import { ApiProduces } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { By, type Caller } from '../../platform/http/access.js';
import { FileBody } from '../../platform/http/server/bodies.js';
import { Route } from '../../platform/http/route.js';
import { Conflict, Invalid, Unprocessable } from '../../platform/primitives/problems.js';
import { CreateCategory } from '../reading/sources/category.commands.js';
import { ImportOpml } from '../reading/sources/opml.commands.js';
import { MAX_OPML_BYTES, OPML_TYPE } from '../reading/subscriptions/subscription.contract.js';
import { AddSource, RemoveSource } from '../reading/sources/source.commands.js';
import { ExportOpml } from '../reading/sources/source.queries.js';
import { ListCategories } from '../reading/counts/unread.queries.js';
import {
  type QuickAdd,
  quickAddForm,
  quickAddSchema,
  type SubscriptionForm,
  subscriptionForm,
  type SubscriptionList,
  subscriptionListSchema,
} from './greader.contract.js';
import { feedId, feedIn, labelId, SAVED_FEED } from './names.js';
import { FormRoute, MISSING, OK, ReaderApi } from './reader-route.js';
import { Streams } from './streams.js';
import { Settings } from '../../platform/config/settings.js';
import { publicUrl } from '../../platform/http/origin.js';
import { ListArrivals } from '../reading/entries/arrival.queries.js';
import { OVER_QUOTA } from '../accounts/account/storage.contract.js';
import { ChangeSource } from '../reading/sources/change-source.commands.js';

@ReaderApi
@Controller('reader/api/0/subscription')
export class SubscriptionsController {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
    private readonly streams: Streams,
    private readonly settings: Settings,
  ) {}

  @Route('GET /list', { summary: 'List sources', returns: subscriptionListSchema })
  async list(@By() { actor }: Caller, @Req() request: FastifyRequest): Promise<SubscriptionList> {
    const labels = new Map<number | null, { id: string; label: string }[]>();
    for (const { id, name } of await this.queries.execute(new ListCategories(actor))) {
      labels.set(id, [{ id: labelId(name), label: name }]);
    }
    const origin = publicUrl(this.settings, request);
    const sources = await this.streams.sources(actor, undefined, { icons: true });
    const subscriptions = sources.map(({ id, name, category, url, siteUrl, iconUrl }) => ({
      id: feedId(id),
      title: name,
      categories: labels.get(category) ?? [],
      url,
      htmlUrl: siteUrl ?? url,
      iconUrl: iconUrl ? origin + iconUrl : '',
    }));
    const saved = new ListArrivals(actor, { source: null, flags: {} }, { order: 'newest', limit: 1 });
    if ((await this.queries.execute(saved)).length > 0) {
      const { id, title, path } = SAVED_FEED;
      const url = origin + path;
      subscriptions.push({ id, title, categories: [], url, htmlUrl: url, iconUrl: '' });
    }
    return { subscriptions };
  }

  @FormRoute('/quickadd', {
    summary: "Subscribe to a feed, or to a site's feed",
    returns: quickAddSchema,
    refusals: OVER_QUOTA,
  })
  async quickAdd(@By() caller: Caller, @Body({ schema: quickAddForm }) form: { quickadd: string }): Promise<QuickAdd> {
    const url = feedIn(form.quickadd) ?? form.quickadd;
    try {
      const id = await this.commands.execute(new AddSource(caller, { url }));
      const [source] = await this.streams.sources(caller.actor, id);
      return { numResults: 1, query: source?.url ?? '', streamId: feedId(id), streamName: source?.name };
    } catch (error) {
      if (!(error instanceof Invalid || error instanceof Conflict || error instanceof Unprocessable)) throw error;
      // The address is not echoed, since it may hold a password.
      return { numResults: 0, query: '', error: error.message };
    }
  }

  @FormRoute('/edit', {
    summary: 'Subscribe, unsubscribe, rename or move',
    refusals: {
      ...MISSING,
      409: 'Already subscribed, too many sources, or `feed/none`.',
      422: 'No feed can be read there.',
      ...OVER_QUOTA,
    },
  })
  async edit(@By() caller: Caller, @Body({ schema: subscriptionForm }) form: SubscriptionForm): Promise<string> {
    for (const [index, stream] of form.s.entries()) {
      const name = form.t[index];
      const source =
        form.ac === 'subscribe'
          ? await this.commands.execute(new AddSource(caller, { url: feedIn(stream) ?? stream }))
          : await this.streams.sourceOf(caller.actor, stream);
      if (source === null) {
        throw new Conflict(
          `s: "${SAVED_FEED.title}" cannot be changed. It goes when its entries have no star, bookmark or label`,
        );
      }
      await this.commands.execute(
        form.ac === 'unsubscribe'
          ? new RemoveSource(caller, source)
          : new ChangeSource(caller, source, { name, category: await this.categoryAfter(caller, source, form) }),
      );
    }
    return OK;
  }

  @Route('POST /import', { summary: 'Import an OPML file', returns: z.string(), refusals: OVER_QUOTA })
  @FileBody(OPML_TYPE, MAX_OPML_BYTES)
  @ApiProduces('text/plain')
  async import(@By() caller: Caller, @Body() file?: Buffer): Promise<string> {
    await this.commands.execute(new ImportOpml(caller, file ?? Buffer.alloc(0)));
    return OK;
  }

  @Route('GET /export', { summary: 'Export the sources as OPML', returns: z.string() })
  @ApiProduces(OPML_TYPE)
  @Header('content-type', `${OPML_TYPE}; charset=utf-8`)
  export(@By() caller: Caller): Promise<string> {
    return this.queries.execute(new ExportOpml(caller.actor));
  }

  /** Undefined leaves the source where it is. */
  private async categoryAfter(
    caller: Caller,
    source: string,
    { a, r }: SubscriptionForm,
  ): Promise<number | null | undefined> {
    const [current] = await this.streams.sources(caller.actor, source);
    const label = a.find(Boolean);
    if (label) return this.categoryNamed(caller, label);
    const left = await Promise.all(r.map((tag) => this.streams.categoryOf(caller.actor, tag)));
    return left.includes(current?.category ?? 0) ? null : undefined;
  }

  /** Apps have no call that makes a folder: they move a source into it, often several at once. */
  private async categoryNamed(caller: Caller, name: string): Promise<number> {
    try {
      return await this.commands.execute(new CreateCategory(caller, name));
    } catch (error) {
      const existing = error instanceof Conflict && (await this.streams.categoryOf(caller.actor, labelId(name)));
      if (!existing) throw error;
      return existing;
    }
  }
}
