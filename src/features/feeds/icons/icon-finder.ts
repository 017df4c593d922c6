import { Injectable } from '@nestjs/common';
import { Settings } from '../../../platform/config/settings.js';
import { HostPauses } from '../../../platform/host-pauses/host-pauses.js';
import { FetchError } from '../../../platform/outbound/requests/fetch-error.js';
import { Outbound, type OutboundResponse } from '../../../platform/outbound/outbound.js';
import { TaskTooCostly, WorkerPool } from '../../../platform/workers/worker-pool.js';
import { credentialsElsewhere, requestFor } from '../feed/credentials.js';
import type { Feed } from '../feed/feed.js';
import { imageTypeIn } from './image-type.js';
import type { pageIcons } from './page-icons.js';

const ICON = { accept: 'image/*, */*;q=0.5', maxBytes: 512 * 1024 };
const PAGE = { accept: 'text/html, */*;q=0.5', maxBytes: 3 * 1024 * 1024 };
const TIMEOUT_MS = 10_000;
const MAX_PAGE_ICONS = 3;
const PAGE_ICONS = { file: new URL('./page-icons.js', import.meta.url), name: 'pageIcons', seconds: 10 };

export interface Icon {
  type: string;
  bytes: Buffer;
}

export type IconSources = Pick<Feed, 'url' | 'siteUrl' | 'details' | 'credentials'>;

interface Search {
  feed: IconSources;
  signal: AbortSignal;
  /** A request failed for a reason that may be temporary. */
  isInconclusive: boolean;
  /** The hosts that have answered 429. */
  busyHosts: Set<string>;
}

/** Downloads a feed's icon: its own, or else one that its site's page names, or else the site's `/favicon.ico`. */
@Injectable()
export class IconFinder {
  constructor(
    private readonly outbound: Outbound,
    private readonly pauses: HostPauses,
    private readonly workers: WorkerPool,
    private readonly settings: Settings,
  ) {}

  async find(feed: IconSources, signal: AbortSignal): Promise<Icon | 'none' | 'inconclusive'> {
    const search = { feed, signal, isInconclusive: false, busyHosts: new Set<string>() };
    const tried = new Set<string>();
    for await (const url of this.candidates(search)) {
      const bytes = tried.has(url) ? undefined : (await this.download(search, url, ICON))?.body;
      const type = bytes && imageTypeIn(bytes);
      if (type) return { type, bytes };
      tried.add(url);
    }
    return search.isInconclusive ? 'inconclusive' : 'none';
  }

  private async *candidates(search: Search): AsyncGenerator<string> {
    const { url, siteUrl, details } = search.feed;
    if (details?.iconUrl) yield details.iconUrl;
    // Some feeds name themselves as their site.
    const site = siteUrl && siteUrl !== url ? siteUrl : new URL('/', url).href;
    const page = await this.download(search, site, PAGE);
    if (page) yield* (await this.iconsOf(page)).slice(0, MAX_PAGE_ICONS);
    yield new URL('/favicon.ico', site).href;
  }

  private async iconsOf({ body: bytes, url, headers }: OutboundResponse): Promise<string[]> {
    try {
      const page = { bytes, url, contentType: headers['content-type'] };
      return await this.workers.run<typeof pageIcons>({ ...PAGE_ICONS, owner: 'icons', bytes: bytes.length }, page);
    } catch (error) {
      if (error instanceof TaskTooCostly) return [];
      throw error;
    }
  }

  /** Gives a success. A feed's password goes only to the feed's own origin. */
  private async download(
    search: Search,
    url: string,
    { accept, maxBytes }: typeof ICON,
  ): Promise<OutboundResponse | undefined> {
    const { feed, signal } = search;
    const { host, hostname, origin } = new URL(url);
    if (this.settings.ICON_HOSTS === 'feed' && hostname !== new URL(feed.url).hostname) return undefined;
    if (search.busyHosts.has(host) || (await this.pauses.pausedUntil(host)) > Date.now()) {
      search.isInconclusive = true;
      return undefined;
    }
    try {
      const credentials =
        origin === new URL(feed.url).origin ? feed.credentials : credentialsElsewhere(feed.credentials);
      const wantsBody = (status: number): boolean => status === 200;
      const request = {
        ...requestFor(url, credentials, { accept }),
        maxBytes,
        timeoutMs: TIMEOUT_MS,
        wantsBody,
        signal,
      };
      const response = await this.outbound.request(request);
      if (response.status === 429) search.busyHosts.add(host);
      search.isInconclusive ||= response.status === 429 || response.status >= 500;
      return response.status === 200 ? response : undefined;
    } catch (error) {
      if (!(error instanceof FetchError)) throw error;
      search.isInconclusive ||= error.retryable;
      return undefined;
    }
  }
}
