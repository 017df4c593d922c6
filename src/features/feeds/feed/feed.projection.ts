import { Injectable } from '@nestjs/common';
import { Schema } from 'mongoose';
import type { Recorded } from '../../../platform/event-log/event.js';
import { noteRename } from '../../../platform/primitives/former-names.js';
import { union } from '../../../platform/primitives/ranges.js';
import { CachedReadModel } from '../../../platform/projections/read-models/cached-read-model.js';
import type { FeedView } from './feed.contract.js';
import type { FeedErased, FeedEvent } from './feed.events.js';
import { placesAfter } from './compacted-view.js';
import { failureAfter, failureNoLaterThan } from './failure.js';

type Handled =
  | Exclude<
      FeedEvent,
      { type: 'EntryRevised' | 'EntryProcessed' | 'FeedCredentialsChanged' | 'PruneProposed' | 'PruneVetoed' }
    >
  | FeedErased;

/** All that lists and counts need of a feed, without its entries' bodies. */
@Injectable()
export class FeedsModel extends CachedReadModel<FeedView, Handled> {
  readonly name = 'feeds';
  override readonly version = 3;
  override readonly oldestReadableVersion = 3;
  readonly types = [
    'FeedRegistered',
    'FeedFetched',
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
    formerNames: Object,
    failure: { reason: String, since: String },
    sortKeys: [Number],
    arrivals: { seqs: [Number], positions: [Number], times: [Number] },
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
      return { ...emptyView(_id, latest), url: data.url, owner: data.owner, milestones: [revision] };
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
      case 'FeedCompacted': {
        const { url, owner, title, siteUrl, failure, pruned } = data.summary;
        const retained = feed.milestones.filter((each) => each >= data.truncation.firstRevision);
        const milestones = [...new Set(retained.concat(data.firstFetchRevision ?? []))].sort((a, b) => a - b);
        const header = { url, owner, title, siteUrl, failure };
        const places = placesAfter(feed, data);
        return { ...emptyView(_id, latest), ...header, ...places, pruned, milestones, compaction: revision };
      }
      case 'FeedFailed':
      case 'FeedGone':
        return set({ failure: failureAfter(feed.failure, data.reason, at) });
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
          failure: failureNoLaterThan(failure, at),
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

export function emptyView(_id: number, latest: FeedView['latest']): FeedView {
  return {
    _id,
    url: '',
    owner: null,
    title: null,
    siteUrl: null,
    formerNames: [],
    failure: null,
    sortKeys: [],
    arrivals: { seqs: [], positions: [], times: [] },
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
