import { Injectable } from '@nestjs/common';
import { Schema } from 'mongoose';
import type { Recorded } from '../../../platform/event-log/event.js';
import { noteRename } from '../../../platform/primitives/former-names.js';
import { union } from '../../../platform/primitives/ranges.js';
import { CachedReadModel } from '../../../platform/projections/read-models/cached-read-model.js';
import { type FeedView, MAX_MILESTONES } from './feed.contract.js';
import type { FeedErased, FeedEvent } from './feed.events.js';
import { failureAfter, failureNoLaterThan } from './failure.js';

type Handled =
  | Exclude<
      FeedEvent,
      {
        type:
          | 'EntryRevised'
          | 'EntryDescribed'
          | 'EntryProcessed'
          | 'BaselineRecorded'
          | 'FeedCredentialsChanged'
          | 'PruneProposed'
          | 'PruneVetoed';
      }
    >
  | FeedErased;

/** All that lists and counts need of a feed, without its entries' bodies. */
@Injectable()
export class FeedsModel extends CachedReadModel<FeedView, Handled> {
  readonly name = 'feeds';
  override readonly version = 5;
  override readonly oldestReadableVersion = 4;
  readonly types = [
    'FeedRegistered',
    'FeedFetched',
    'FeedDescribed',
    'EntryDiscovered',
    'EntriesPruned',
    'FeedCompacted',
    'FeedFailed',
    'FeedGone',
    'FeedRecovered',
    'FeedMoved',
    'FeedClockCorrected',
    'FeedErased',
  ] as const;
  protected override readonly begins = ['FeedRegistered'] as const;
  protected readonly cacheBytes = 128 * 1024 * 1024;
  protected readonly schema = new Schema<FeedView>({
    _id: Number,
    url: String,
    owner: String,
    title: String,
    siteUrl: String,
    details: Object,
    watch: Object,
    formerNames: Object,
    failure: { reason: String, since: String },
    head: Number,
    pruned: [[Number]],
    milestones: [Number],
    compaction: Number,
    changedAt: Number,
    latest: { id: String, revision: Number, position: Number },
  }).index({ owner: 1 }, { partialFilterExpression: { owner: { $type: 'string' } } });

  protected idsOf({ data }: Handled): number[] {
    return [data.feed];
  }

  evolve(
    before: FeedView | undefined,
    { type, data, at, position, revision, id }: Recorded<Handled>,
    _id: number,
  ): FeedView | undefined {
    const latest = { id, revision, position };
    // In a truncated stream, the `FeedCompacted` that stands in for the registration comes after other events.
    const feed = before ?? emptyView(_id, latest);
    if (type === 'FeedRegistered')
      return {
        ...emptyView(_id, latest),
        url: data.url,
        owner: data.owner,
        ...(data.watch && { watch: data.watch }),
        milestones: [revision],
      };
    const set = (fields: Partial<FeedView>): FeedView => ({
      ...feed,
      ...fields,
      formerNames: noteRename(feed.formerNames, nameOf(feed), nameOf({ ...feed, ...fields }), position),
      milestones: [...feed.milestones, revision].slice(-MAX_MILESTONES),
      changedAt: position,
      latest,
    });
    switch (type) {
      case 'FeedFetched':
        return data.title === feed.title && data.siteUrl === feed.siteUrl
          ? feed
          : set({ title: data.title, siteUrl: data.siteUrl });
      case 'FeedDescribed':
        return set({ details: data.details });
      case 'EntryDiscovered':
        return Object.assign(feed, { head: data.seq, latest });
      case 'EntriesPruned':
        return { ...feed, pruned: union(feed.pruned, data.entries), latest };
      case 'FeedCompacted': {
        const { url, owner, title, siteUrl, details, failure, watch, head, pruned } = data.summary;
        const retained = feed.milestones.filter((each) => each >= data.truncation.firstRevision);
        const milestones = [...new Set(retained.concat(data.firstFetchRevision ?? []))]
          .sort((a, b) => a - b)
          .slice(-MAX_MILESTONES);
        const header = { url, owner, title, siteUrl, details, failure, ...(watch && { watch }) };
        return { ...emptyView(_id, latest), ...header, head, pruned, milestones, compaction: revision };
      }
      case 'FeedFailed':
      case 'FeedGone':
        return set({ failure: failureAfter(feed.failure, data.reason, at) });
      case 'FeedRecovered':
        return set({ failure: null });
      case 'FeedMoved':
        return set({ url: data.url });
      case 'FeedClockCorrected':
        return set({ failure: failureNoLaterThan(feed.failure, at) });
      case 'FeedErased':
        return undefined;
    }
  }

  protected sizeOf({ pruned, milestones }: FeedView): number {
    return 750 + 64 * pruned.length + 8 * milestones.length;
  }
}

export function emptyView(_id: number, latest: FeedView['latest']): FeedView {
  return {
    _id,
    url: '',
    owner: null,
    title: null,
    siteUrl: null,
    details: null,
    formerNames: [],
    failure: null,
    head: 0,
    pruned: [],
    milestones: [],
    compaction: null,
    changedAt: latest.position,
    latest,
  };
}

function nameOf({ title, url }: FeedView): string {
  return title ?? url;
}
