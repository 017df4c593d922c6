import type { QueryBus } from '@nestjs/cqrs';
import { abortable } from '../../../platform/concurrency/abortable.js';
import { webAddress } from '../../../platform/html/addresses.js';
import { Invalid } from '../../../platform/primitives/problems.js';
import type { WorkerPool } from '../../../platform/workers/worker-pool.js';
import { PageError } from '../../scraping/fetching/fetching.contract.js';
import { DownloadFile, GetRobots } from '../../scraping/for-crawls/site.queries.js';
import type { TaskView } from '../../scraping/tasks/task.contract.js';
import { basicAuthorization, takeCredentials } from '../../../platform/outbound/requests/http-request.js';
import type { OriginHeaders } from '../../../platform/outbound/requests/origin-headers.js';
import type { selectFromSitemap } from './read-sitemap.js';
import type { Link, Scope, Selection } from './scope.contract.js';
import type { LinkFilter, patternProblem, selectLinks } from './select-links.js';

const SELECT_LINKS = new URL('./select-links.js', import.meta.url);
const READ_SITEMAP = new URL('./read-sitemap.js', import.meta.url);
const WORKER_SECONDS = 30;
const MAX_SITEMAPS = 500;
const MAX_SITEMAP_BYTES = 50 * 1024 * 1024;
const SITEMAP_AS_TEXT = /^(?:https?:\/\/\S+(?:\n|$)|<\?xml|<urlset|<sitemapindex)/;

export interface SitemapReading extends Selection {
  url: string;
  /** Why it could not be read, or not to its end. */
  problem?: string;
  /** Whether a sitemap was there. */
  exists?: boolean;
  /** What a failed download threw. */
  error?: PageError;
}

export interface SiteVisit extends Omit<LinkFilter, 'robots'> {
  /** The user's own. They and any credentials in `start` go to its origin only. */
  headers?: Record<string, string>;
  /** Whose share of the worker threads it uses. */
  owner: string;
  signal?: AbortSignal;
}

/** Finds the pages of one site, in its sitemaps and among given links. It throws `TaskTooCostly` past a thread's limits. */
export class SiteReader {
  constructor(
    private readonly queries: QueryBus,
    private readonly workers: WorkerPool,
    private visit: SiteVisit,
  ) {}

  async select(links: Link[]): Promise<Selection> {
    if (links.length === 0) return { pages: [], disallowed: [] };
    return this.inWorker<typeof selectLinks>(SELECT_LINKS, 'selectLinks', { links, filter: await this.filter() });
  }

  /**
   * Reads the sitemaps that robots.txt names, or else those at the usual addresses, and then those that they list.
   * Each is downloaded only when it is asked for. With `only`, it starts from that one, and the site is then the whole
   * of the host where that sitemap's redirects end.
   */
  async *sitemaps(only?: string): AsyncGenerator<SitemapReading> {
    const { robots, landed } = await this.filter();
    const named = (only ? [only] : (robots?.sitemaps ?? [])).flatMap((url) => webAddress(url, landed) ?? []);
    const guessed = named.length > 0 ? [] : usualSitemaps(landed);
    // A set also iterates over what is added meanwhile, and never over the same address twice.
    const queue = new Set([...named, ...guessed]);
    let count = 0;
    for (const url of queue) {
      if (++count > MAX_SITEMAPS) {
        yield { url, pages: [], disallowed: [], problem: `Only the first ${MAX_SITEMAPS} sitemaps are read.` };
        return;
      }
      const { sitemaps, ...reading } = await this.readSitemap(url, only !== undefined && count === 1);
      for (const listed of sitemaps) if (queue.size <= MAX_SITEMAPS) queue.add(listed);
      // Most sites have nothing at a guessed address, and many answer with a web page there.
      const isMissing = reading.error
        ? !reading.error.retryable && reading.error.code !== 'too_large'
        : !reading.exists;
      if (!(isMissing && guessed.includes(url))) yield reading;
    }
  }

  private async readSitemap(url: string, isStart: boolean): Promise<SitemapReading & { sitemaps: string[] }> {
    try {
      const request = {
        url,
        maxBytes: MAX_SITEMAP_BYTES,
        originHeaders: secretsOf(this.visit),
        signal: this.visit.signal,
      };
      const downloaded = await this.queries.execute(new DownloadFile(request));
      if (isStart) this.visit = { ...this.visit, landed: downloaded.url, scope: wholeSite(this.visit.scope) };
      const [file, filter] = [{ ...downloaded, maxBytes: MAX_SITEMAP_BYTES }, await this.filter()];
      return {
        url,
        ...(await this.inWorker<typeof selectFromSitemap>(READ_SITEMAP, 'selectFromSitemap', { file, filter })),
      };
    } catch (error) {
      if (!(error instanceof PageError)) throw error;
      return { url, pages: [], disallowed: [], sitemaps: [], problem: error.message, error };
    }
  }

  private async filter(): Promise<LinkFilter> {
    const { scope, start, landed, signal } = this.visit;
    return { scope, start, landed, robots: await this.queries.execute(new GetRobots(landed, signal)) };
  }

  private inWorker<Task extends (input: never) => unknown>(
    file: URL,
    name: string,
    input: Parameters<Task>[0],
  ): Promise<Awaited<ReturnType<Task>>> {
    const { owner, signal } = this.visit;
    return abortable(this.workers.run<Task>({ file, name, seconds: WORKER_SECONDS, owner, signal }, input), signal);
  }
}

/** Whether the address of a task, which comes with its data, is worth reading again as a sitemap. */
export function mayHoldSitemap({ url, error, data }: TaskView): boolean {
  // A sitemap may be five times as large as a page.
  if (error?.code === 'too_large') return /sitemap|\.(?:xml|txt)\b/i.test(url ?? '');
  if (!data?.content) return error?.code === 'not_a_page';
  const { metadata, text } = data.content;
  return /^text\/plain/i.test(metadata?.contentType ?? '') && SITEMAP_AS_TEXT.test(text);
}

/** The folder of a sitemap says nothing of where its pages are. */
export function wholeSite(scope: Scope): Scope {
  return { ...scope, belowStart: false };
}

/** Throws `Invalid` for a pattern that RE2 refuses. */
export async function checkPatterns(workers: WorkerPool, owner: string, { include, exclude }: Scope): Promise<void> {
  if (include.length + exclude.length === 0) return;
  const call = { file: SELECT_LINKS, name: 'patternProblem', seconds: WORKER_SECONDS, owner };
  const problem = await workers.run<typeof patternProblem>(call, { include, exclude });
  if (problem) throw new Invalid(problem);
}

function secretsOf({ start, headers }: SiteVisit): OriginHeaders {
  const credentials = takeCredentials(new URL(start));
  return {
    url: start,
    headers: { ...(credentials && { authorization: basicAuthorization(credentials) }), ...headers },
  };
}

/** A part of a site, such as its manual, often has a sitemap of its own. */
function usualSitemaps(page: string): string[] {
  return [new URL('sitemap.xml', page).href, new URL('/sitemap.xml', page).href];
}
