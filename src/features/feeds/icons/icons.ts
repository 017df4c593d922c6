import { type BeforeApplicationShutdown, Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { HOUR_MS } from '../../../platform/primitives/durations.js';
import { runsAlone, Settings } from '../../../platform/config/settings.js';
import { Aggregates } from '../../../platform/event-log/aggregates/aggregates.js';
import { StreamErased } from '../../../platform/event-log/event-log.js';
import { LeaseQueue } from '../../../platform/jobs/lease-queue.js';
import { type Leased, leasedSchema, NEVER, type Release, UNHELD, woken } from '../../../platform/jobs/leased.js';
import { BACKGROUND_DELAY_MS, batchedBulkWrite, isOutage, Mongo } from '../../../platform/mongo/mongo.js';
import { sha256 } from '../../../platform/primitives/ids.js';
import { feedStream } from '../feed/feed.events.js';
import { feedAggregate } from '../feed/feed.js';
import { type Icon, IconFinder, type IconSources } from './icon-finder.js';

const REFRESH_MS = 30 * 24 * HOUR_MS;
const RETRY_DELAYS_MS = [HOUR_MS, 24 * HOUR_MS];
const SLOTS = 4;
/** The least time between two claims of queued icons, so that a large import's icons take little from its feeds. */
const CLAIM_INTERVAL_MS = 900;
const MAX_WAIT_MS = 30_000;
/** How long a node trusts what it knows of a feed's icon. Another node may find one meanwhile. */
const TRUST_MS = { found: 600_000, other: 3000 };

export type IconStatus = 'found' | 'none' | 'pending';

/** Its `_id` is the feed's number. */
interface IconRow extends Leased {
  _id: number;
  status: IconStatus;
  icon?: Icon | null;
  /** Inconclusive searches in a row. */
  failures: number;
}

/** What a feed's polling state remembers, so that most polls need not ask about the icon. */
export interface IconRequest {
  queuedAt: number;
  /** The hash of the addresses that the icon was to come from. */
  sources: string;
}

const schema = leasedSchema<IconRow>({ _id: Number, status: String, icon: Object, failures: Number });

/** Keeps each feed's icon in MongoDB, and fetches it in the background. A lost icon is queued again by the next poll. */
@Injectable()
export class Icons implements OnApplicationBootstrap, BeforeApplicationShutdown {
  private readonly rows;
  private readonly write;
  private readonly writeSoon;
  private readonly queue: LeaseQueue<IconRow>;
  private readonly statuses = new LRUCache<number, IconStatus>({ max: 50_000, ttl: TRUST_MS.other });
  private claimedAt = -Infinity;

  constructor(
    mongo: Mongo,
    private readonly aggregates: Aggregates,
    private readonly finder: IconFinder,
    private readonly settings: Settings,
  ) {
    this.rows = mongo.model('icons', schema);
    this.write = batchedBulkWrite(this.rows);
    this.writeSoon = batchedBulkWrite(this.rows, { delayMs: BACKGROUND_DELAY_MS });
    this.queue = new LeaseQueue<IconRow>({
      rows: this.rows,
      scope: {},
      slots: SLOTS,
      alone: runsAlone(settings),
      slotsPerGroup: () => SLOTS,
      work: (row, signal) => this.fetch(row, signal),
    });
  }

  async onApplicationBootstrap(): Promise<void> {
    if (this.isOff || !this.settings.ROLES.includes('worker')) return;
    await this.queue.start(() => {
      const mayClaim = performance.now() - this.claimedAt >= CLAIM_INTERVAL_MS;
      if (mayClaim) this.claimedAt = performance.now();
      return mayClaim;
    });
  }

  beforeApplicationShutdown(): Promise<void> {
    return this.queue.stop();
  }

  /** Queues the icon of a polled feed if its addresses are new, or it is old. An `urgent` one goes before an import's. */
  async queueIfDue(feed: number, last: IconRequest | null, urgent: boolean): Promise<IconRequest | null> {
    if (this.isOff) return last;
    const { url, siteUrl, details } = await this.sourcesOf(feed);
    const [now, sources] = [Date.now(), sha256(`${siteUrl ?? url} ${details?.iconUrl}`).slice(0, 16)];
    if (last?.sources === sources && Math.abs(now - last.queuedAt) < REFRESH_MS) return last;
    const $setOnInsert = { group: '', status: 'pending' as const, failures: 0, ...UNHELD };
    const update = { ...woken(now), ...(urgent && { $min: { dueAt: now - HOUR_MS } }), $setOnInsert };
    await (urgent ? this.write : this.writeSoon)({ updateOne: { filter: { _id: feed }, update, upsert: true } });
    return { queuedAt: now, sources };
  }

  /** In the order asked. While MongoDB is down, an unknown status counts as pending. */
  async statusesOf(feeds: number[]): Promise<IconStatus[]> {
    if (this.isOff) return feeds.map(() => 'none');
    const statuses = new Map(feeds.map((feed) => [feed, this.statuses.get(feed)]));
    const unknown = feeds.filter((feed) => !statuses.get(feed));
    try {
      const filter = { _id: { $in: unknown }, status: { $ne: 'pending' as const } };
      const rows = unknown.length > 0 ? await this.rows.find(filter, { status: 1 }).lean() : [];
      for (const { _id, status } of rows) statuses.set(_id, status);
      for (const feed of unknown) this.remember(feed, statuses.get(feed) ?? 'pending');
    } catch (error) {
      if (!isOutage(error)) throw error;
    }
    return feeds.map((feed) => statuses.get(feed) ?? 'pending');
  }

  /** An icon that is still waiting for its first search is fetched at once. */
  async get(feed: number): Promise<Icon | undefined> {
    if (this.isOff) return undefined;
    const row = await this.rows.findById(feed).lean();
    if (row?.status !== 'pending') return row?.icon ?? undefined;
    const initial = { _id: feed, group: '', dueAt: NEVER, status: row.status, failures: 0 };
    return this.queue.runNow<Icon | undefined>(initial, MAX_WAIT_MS, async (held, signal) => {
      if (held.status !== 'pending')
        return [{ dueAt: held.failures > 0 ? Date.now() + HOUR_MS : NEVER }, held.icon ?? undefined];
      const release = await this.fetch(held, signal);
      return [release, release === 'delete' ? undefined : (release.set?.icon ?? undefined)];
    });
  }

  async forget(feeds: number[]): Promise<void> {
    if (feeds.length > 0) await this.rows.deleteMany({ _id: { $in: feeds } });
  }

  private get isOff(): boolean {
    return this.settings.ICON_HOSTS === 'none';
  }

  private async fetch({ _id, icon: former, failures }: IconRow, signal: AbortSignal): Promise<Release<IconRow>> {
    try {
      const found = await this.finder.find(await this.sourcesOf(_id), signal);
      const icon = found === 'inconclusive' ? (former ?? null) : found === 'none' ? null : found;
      const delay = found === 'inconclusive' ? RETRY_DELAYS_MS[failures] : undefined;
      const status = icon ? 'found' : 'none';
      this.remember(_id, status);
      return { dueAt: delay ? Date.now() + delay : NEVER, set: { icon, status, failures: delay ? failures + 1 : 0 } };
    } catch (error) {
      if (error instanceof StreamErased) return 'delete';
      throw error;
    }
  }

  private remember(feed: number, status: IconStatus): void {
    this.statuses.set(feed, status, { ttl: status === 'found' ? TRUST_MS.found : TRUST_MS.other });
  }

  private sourcesOf(feed: number): Promise<IconSources> {
    return this.aggregates.read(feedAggregate, feedStream(feed), ({ url, siteUrl, details, credentials }) => ({
      url,
      siteUrl,
      details,
      credentials,
    }));
  }
}
