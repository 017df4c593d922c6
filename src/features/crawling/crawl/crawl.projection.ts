import { Injectable } from '@nestjs/common';
import { type mongo, Schema } from 'mongoose';
import type { Position } from '../../../platform/event-log/event-log.js';
import type { Recorded } from '../../../platform/event-log/event.js';
import { NotFound } from '../../../platform/primitives/problems.js';
import { ReadModel } from '../../../platform/projections/read-models/read-model.js';
import type { AccountErased } from '../../accounts/account/account.events.js';
import type { CrawlErased, CrawlEvent, CrawlRequest } from './crawl.events.js';
import { noProgress, type Progress, progressAfter } from './progress.js';

type Handled = CrawlEvent | CrawlErased | AccountErased;

export interface CrawlDoc extends Pick<CrawlRequest, 'user' | 'url' | 'limit' | 'formats'> {
  _id: string;
  isBatch: boolean;
  /** Orders a user's list. */
  requested: Position;
  progress: Progress;
}

/** How far each crawl has come. */
@Injectable()
export class CrawlsModel extends ReadModel<CrawlDoc, Handled> {
  readonly name = 'crawls';
  readonly types = [
    'CrawlRequested',
    'CrawlPagesFound',
    'CrawlPagesDisallowed',
    'CrawlPagesStarted',
    'CrawlPagesEnded',
    'CrawlEnded',
    'CrawlErased',
    'AccountErased',
  ] as const;
  protected override readonly begins = ['CrawlRequested'] as const;
  protected readonly schema = new Schema<CrawlDoc>({
    _id: String,
    user: String,
    url: String,
    limit: Number,
    formats: Object,
    isBatch: Boolean,
    requested: Number,
    progress: Object,
  }).index({ user: 1, requested: -1 });

  /** Throws the same `NotFound` for another user's crawl as for one that does not exist. */
  async owned(user: string, id: string): Promise<CrawlDoc> {
    const doc = await (await this.model()).findOne({ _id: id, user }).lean();
    if (!doc) throw new NotFound('crawlId: you have no crawl with this id');
    return doc;
  }

  protected idsOf({ type, data }: Handled): string[] {
    return type === 'AccountErased' ? [] : [data.crawl];
  }

  protected override removes({ type, data }: Handled): mongo.Document | undefined {
    return type === 'AccountErased' ? { user: data.user } : undefined;
  }

  protected evolve(before: CrawlDoc | undefined, event: Recorded<Handled>, _id: string): CrawlDoc | undefined {
    if (event.type === 'CrawlErased' || event.type === 'AccountErased') return undefined;
    if (event.type !== 'CrawlRequested')
      return before && { ...before, progress: progressAfter(before.progress, event) };
    const { user, url, limit, formats, discovery } = event.data;
    const progress = noProgress(event.at);
    return { _id, user, url, limit, formats, isBatch: discovery === null, requested: event.position, progress };
  }
}
