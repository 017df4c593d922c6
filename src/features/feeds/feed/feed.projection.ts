import { Injectable } from '@nestjs/common';
import { Schema } from 'mongoose';
import type { Recorded } from '../../../platform/event-log/event.js';
import { noteRename } from '../../../platform/primitives/former-names.js';
import { union } from '../../../platform/primitives/ranges.js';
import { CachedReadModel } from '../../../platform/projections/read-models/cached-read-model.js';
import type { FeedView } from './feed.contract.js';
import type { FeedErased, FeedEvent } from './feed.events.js';

type Handled = Exclude<FeedEvent, { type: 'EntryRevised' | 'EntryProcessed' | 'FeedCredentialsChanged' }> | FeedErased;

/** All that lists and counts need of a feed, without its entries' bodies. */
@Injectable()
export class FeedsModel extends CachedReadModel<FeedView, Handled> {
  readonly name = 'feeds';
  override readonly version = 2;
  override readonly oldestReadableVersion = 2;
  readonly types = [
    'FeedRegistered',
    'FeedFetched',
    'EntryDiscovered',
    'EntriesPruned',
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
    formerNames: Object,
    failure: { reason: String, since: String },
    sortKeys: [Number],
    arrivals: { seqs: [Number], positions: [Number], times: [Number] },
    pruned: [[Number]],
    milestones: [Number],
    changedAt: Number,
    latest: { id: String, revision: Number, position: Number },
  }).index({ owner: 1 }, { partialFilterExpression: { owner: { $type: 'string' } } });

  protected idsOf({ data }: Handled): number[] {
    return [data.feed];
  }

  evolve(
    feed: FeedView | undefined,
    { type, data, at, position, revision, id }: Recorded<Handled>,
    _id: number,
  ): FeedView | undefined {
    const latest = { id, revision, position };
    if (type === 'FeedRegistered') {
      const arrivals = { seqs: [], positions: [], times: [] };
      return {
        _id,
        url: data.url,
        owner: data.owner,
        title: null,
        siteUrl: null,
        formerNames: [],
        failure: null,
        sortKeys: [],
        arrivals,
        pruned: [],
        milestones: [revision],
        changedAt: position,
        latest,
      };
    }
    if (!feed) return undefined;
    const set = (fields: Partial<FeedView>): FeedView => ({
      ...feed,
      ...fields,
      formerNames: noteRename(feed.formerNames, nameOf(feed), nameOf({ ...feed, ...fields }), position),
      milestones: [...feed.milestones, revision],
      changedAt: position,
      latest,
    });
    switch (type) {
      case 'FeedFetched':
        return data.title === feed.title && data.siteUrl === feed.siteUrl
          ? feed
          : set({ title: data.title, siteUrl: data.siteUrl });
      case 'EntryDiscovered': {
        const { seqs, positions, times } = feed.arrivals;
        const time = Date.parse(at);
        // A salvaged log may lack the entries just before this one.
        while (feed.sortKeys.length < data.seq - 1)
          feed.sortKeys.push(data.sortKey - data.seq + feed.sortKeys.length + 1);
        // One fetch's entries share their time. A clock that was set back must not make the times fall.
        const index = time > (times.at(-1) ?? 0) ? times.push(time) - 1 : times.length - 1;
        [seqs[index], positions[index], feed.sortKeys[data.seq - 1]] = [data.seq, position, data.sortKey];
        feed.latest = latest;
        return feed;
      }
      case 'EntriesPruned':
        return { ...feed, pruned: union(feed.pruned, data.entries), latest };
      case 'FeedFailed':
      case 'FeedGone':
        return set({ failure: { reason: data.reason, since: feed.failure?.since ?? at } });
      case 'FeedRecovered':
        return set({ failure: null });
      case 'FeedMoved':
        return set({ url: data.url });
      case 'FeedClockCorrected': {
        const { sortKeys, arrivals, failure } = feed;
        const time = Date.parse(at);
        return set({
          sortKeys: sortKeys.map((key, index) => Math.min(key, time - sortKeys.length + index + 1)),
          arrivals: { ...arrivals, times: arrivals.times.map((each) => Math.min(each, time - 1)) },
          failure: failure && { ...failure, since: failure.since < at ? failure.since : at },
        });
      }
      case 'FeedErased':
        return undefined;
    }
  }

  protected sizeOf({ sortKeys, arrivals }: FeedView): number {
    return 750 + 8 * sortKeys.length + 24 * arrivals.seqs.length;
  }
}

function nameOf({ title, url }: FeedView): string {
  return title ?? url;
}
