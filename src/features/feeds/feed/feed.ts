import { isDeepStrictEqual } from 'node:util';
import type { Aggregate } from '../../../platform/event-log/aggregates/aggregate.js';
import type { Stamped } from '../../../platform/event-log/event.js';
import { Unprocessable } from '../../../platform/primitives/problems.js';
import { between, includes, rangesOf, subtract, union, upTo } from '../../../platform/primitives/ranges.js';
import { CLOCK_SKEW_MS } from '../../../platform/primitives/clock-skew.js';
import { asPending, type Credentials, isPrivate, SEQUENCES, type SubscriptionStart } from './feed.contract.js';
import { moveAfter, RECENT_FETCHES } from './moves.js';
import type { FeedEvent } from './feed.events.js';
import type { DiffOutcome } from '../diff/feed-diff.js';
import {
  copyRows,
  forgetIdentities,
  type IdentityStore,
  rememberIdentity,
  sizeOfIdentities,
} from '../identity/identity-store.js';
import { type EditStreaks, ongoingStreaks, sizeOfStreaks, withRevision } from './edit-streaks.js';
import { failureAfter, failureNoLaterThan } from './failure.js';
import type { FeedCompacted, FeedSummary, Truncation } from './pruning.events.js';
import { recordDetails } from './details.js';
import { evolvePruning } from './pruning.js';

export type FeedDiff = Extract<DiffOutcome, { kind: 'feed' }>;

/** A field that must outlive a truncation of the stream belongs in `FeedSummary`. */
export interface Feed extends FeedSummary {
  feed: number;
  credentials: Credentials | null;
  /** As in `FeedRegistered`, until the first recorded fetch. */
  schemeGuessed: boolean;
  /** A push has changed entries since a poll last recorded the feed's title or details. A truncation may lose this. */
  wasPushed?: boolean;
  identities: IdentityStore;
  /** The revision that last changed `identities`. */
  identitiesRevision: number;
  /** Not in `FeedSummary`: losing a streak only lets a few more revisions through. */
  editStreaks: EditStreaks;
  /** The latest `FeedCompacted`. */
  compaction: (Truncation & { revision: number }) | null;
}

export const feedAggregate: Aggregate<Feed, FeedEvent> = {
  initial: () => ({
    feed: 0,
    url: '',
    credentials: null,
    owner: null,
    failure: null,
    title: null,
    siteUrl: null,
    details: null,
    schemeGuessed: false,
    health: 'healthy',
    head: 0,
    identities: [],
    offered: [],
    offeredHead: 0,
    fetchRevision: 0,
    identitiesRevision: 0,
    editStreaks: {},
    move: null,
    recentFetches: [],
    latestTime: 0,
    clockCorrection: null,
    proposal: null,
    pruned: [],
    compaction: null,
  }),
  evolve,
  snapshotVersion: 7,
  snapshotKeyRevision: ({ compaction }) => compaction?.revision ?? 0,
  sizeOf: ({ identities, editStreaks, baseline = '' }) =>
    sizeOfIdentities(identities) + sizeOfStreaks(editStreaks) + 2 * baseline.length,
};

function evolve(feed: Feed, event: Stamped<FeedEvent>): Feed {
  if (event.type === 'FeedCompacted') return compacted(feed, event);
  if (event.type === 'PruneProposed' || event.type === 'PruneVetoed' || event.type === 'EntriesPruned')
    return { ...feed, ...evolvePruning(feed, event) };
  const { type, data, revision, at } = event;
  const time = Date.parse(at);
  if (type !== 'EntryProcessed' && time > feed.latestTime) feed.latestTime = time;
  switch (type) {
    case 'FeedRegistered':
      return {
        ...feed,
        feed: data.feed,
        url: data.url,
        owner: data.owner,
        credentials: data.credentials,
        schemeGuessed: data.schemeGuessed ?? false,
        ...(data.watch && { watch: data.watch }),
      };
    case 'FeedCredentialsChanged':
      return { ...feed, credentials: data.credentials };
    case 'FeedMoved':
      return { ...feed, url: data.url, move: isPrivate(feed) ? null : moveAfter(feed, data.url) };
    case 'FeedClockCorrected':
      return {
        ...feed,
        latestTime: time,
        clockCorrection: { revision, time },
        failure: failureNoLaterThan(feed.failure, at),
      };
    case 'FeedFetched':
      return {
        ...feed,
        title: data.title,
        siteUrl: data.siteUrl,
        schemeGuessed: false,
        wasPushed: data.pushed ?? false,
        offered: data.offered,
        offeredHead: data.head,
        fetchRevision: revision,
        editStreaks: ongoingStreaks(feed.editStreaks, data.offered, time),
        recentFetches: [...feed.recentFetches, { title: data.title, offered: data.offered }].slice(-RECENT_FETCHES),
      };
    case 'EntryDiscovered':
      feed.head = data.seq;
      return remember(feed, data, revision);
    case 'FeedDescribed':
      return { ...feed, details: data.details, wasPushed: false };
    case 'BaselineRecorded':
      return { ...feed, baseline: data.text };
    case 'EntryRevised':
      if (includes(feed.offered, data.seq))
        feed.editStreaks[data.seq] = withRevision(feed.editStreaks[data.seq], data, time);
      return remember(feed, data, revision);
    case 'EntryDescribed':
      return remember(feed, data, revision);
    case 'EntryProcessed':
      return feed;
    case 'FeedFailed':
      return { ...feed, health: 'failing', failure: failureAfter(feed.failure, data.reason, at) };
    case 'FeedGone':
      return { ...feed, health: 'gone', failure: failureAfter(feed.failure, data.reason, at) };
    case 'FeedRecovered':
      return { ...feed, health: 'healthy', failure: null };
  }
}

function compacted(before: Feed, { data, revision }: Stamped<FeedCompacted>): Feed {
  const { feed: number, credentials, summary, truncation, identities } = data;
  const feed: Feed = {
    ...before,
    ...summary,
    feed: number,
    credentials,
    identitiesRevision: revision,
    compaction: { ...truncation, revision },
  };
  for (const [seq, identity] of identities) remember(feed, { seq, identity }, revision);
  forgetIdentities(feed.identities, truncation.forgotten);
  return feed;
}

/** An entry's identity row, in base64. Empty if it is forgotten. */
export function identityOf({ identities }: Feed, seq: number): string {
  return Buffer.from(copyRows(identities, between(seq, seq)).rows).toString('base64');
}

function remember(feed: Feed, { seq, identity }: { seq: number; identity: string }, revision: number): Feed {
  rememberIdentity(feed.identities, seq, identity);
  feed.identitiesRevision = revision;
  return feed;
}

/** For a subscriber for whom a fetch has just succeeded. */
export function subscriptionStartOf(state: Feed): SubscriptionStart {
  const { feed, url, credentials, watch, offered, offeredHead, fetchRevision, head } = state;
  const hidden = subtract(upTo(offeredHead), offered);
  return {
    feed,
    url,
    private: isPrivate(state),
    watch,
    userAgent: credentials?.userAgent,
    head,
    hidden,
    fetchRevision,
  };
}

/** For a subscriber who has had no fetch. The source is pending, unless the feed has no past to keep from them. */
export function startBeforeFetch(state: Feed): SubscriptionStart {
  const start = subscriptionStartOf(state);
  if (state.fetchRevision === 0 && state.health === 'healthy' && !state.move) return start;
  return asPending({ ...start, url: state.move?.from ?? state.url });
}

/**
 * A `whole` document lists all that the feed offers. A `partial` one, such as a push, withdraws nothing. A `stale` one is an
 * old copy from a cache: it may add entries, but must not undo what a newer one changed.
 */
export type Coverage = 'whole' | 'partial' | 'stale';

export function recordFetch(state: Feed, { diff, coverage }: { diff: FeedDiff; coverage: Coverage }): FeedEvent[] {
  const { feed } = state;
  const { discovered } = diff;
  const head = state.head + discovered.length;
  if (head >= SEQUENCES) throw new Unprocessable(`The feed has used up its ${SEQUENCES - 1} entry ids.`);
  const { revised: edited, offered: listed } = coverage === 'stale' ? { revised: [], offered: [] } : diff;
  const revised = edited.filter(({ seq }) => !includes(state.pruned, seq));
  const { title, siteUrl } = coverage === 'whole' ? diff : state;
  // A document with no entries is more often a publisher's mistake than the withdrawal of them all.
  const withdraws = coverage === 'whole' && listed.length + discovered.length > 0;
  const offered = union(union(withdraws ? [] : state.offered, rangesOf(listed)), between(state.head + 1, head));
  // A title alone is no change, once there is one: some carry the time of day. It follows the entries, also pushed ones.
  const followsPush = coverage === 'whole' && Boolean(state.wasPushed);
  const changed =
    discovered.length + revised.length > 0 ||
    !isDeepStrictEqual(offered, state.offered) ||
    (title !== null && (state.title === null || (followsPush && (title !== state.title || siteUrl !== state.siteUrl))));
  const descriptions =
    coverage === 'stale'
      ? []
      : recordDetails(state, diff, { isWhole: coverage === 'whole', changed: changed || followsPush });
  if (!changed) return descriptions;

  return [
    {
      type: 'FeedFetched',
      data: {
        feed,
        title,
        siteUrl,
        head,
        offered,
        discovered: discovered.length,
        revised: revised.length,
        ...(coverage === 'partial' && { pushed: true as const }),
      },
    },
    ...discovered.map((entry, index): FeedEvent => {
      const data = { feed, seq: state.head + index + 1, ...entry };
      return { type: 'EntryDiscovered', data };
    }),
    ...revised.map((entry): FeedEvent => ({ type: 'EntryRevised', data: { feed, ...entry } })),
    ...descriptions,
  ];
}

export function recordSuccess({ feed, health }: Feed): FeedEvent[] {
  return health === 'healthy' ? [] : [{ type: 'FeedRecovered', data: { feed } }];
}

/** `publisherTime` is the `Date` of an answer. If that is ahead of `now` too, it is the present clock that is wrong. */
export function recordClockCorrection({ feed, latestTime }: Feed, now: number, publisherTime: number): FeedEvent[] {
  const limit = now + CLOCK_SKEW_MS;
  return latestTime > limit && !(publisherTime > limit) ? [{ type: 'FeedClockCorrected', data: { feed } }] : [];
}

/** Only the change is an event, not each failed poll. */
export function recordFailure(
  { feed, health }: Feed,
  { reason, gone }: { reason: string; gone: boolean },
): FeedEvent[] {
  if (gone) return health === 'gone' ? [] : [{ type: 'FeedGone', data: { feed, reason } }];
  return health === 'healthy' ? [{ type: 'FeedFailed', data: { feed, reason } }] : [];
}

/** Credentials go to a feed's own address, so a feed that has them does not move to another host, or off TLS. */
export function recordMove({ feed, url: from, credentials }: Feed, url: string): FeedEvent[] {
  const mayMove = !credentials || [new URL(from).origin, `https://${new URL(from).host}`].includes(new URL(url).origin);
  return mayMove && url !== from ? [{ type: 'FeedMoved', data: { feed, url } }] : [];
}
