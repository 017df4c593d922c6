import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import type { OutboundRequest } from '../../../platform/outbound/outbound.js';
import { asPageError, PageError } from '../fetching/page-error.js';
import type { RobotsRules } from '../fetching/robots-rules.js';
import { StepTools } from '../steps/step-tools.js';

/** Long enough for a turn under any Crawl-delay, since a download has no job of its own to come back with. */
const LONGEST_WAIT_MS = 30_000;

/** The robots.txt of an address's origin. Undefined while it cannot be had. */
export class GetRobots extends Query<RobotsRules | undefined> {
  constructor(
    readonly url: string,
    readonly signal?: AbortSignal,
  ) {
    super();
  }
}

@QueryHandler(GetRobots)
export class GetRobotsHandler implements IQueryHandler<GetRobots> {
  constructor(private readonly tools: StepTools) {}

  execute({ url, signal }: GetRobots): Promise<RobotsRules | undefined> {
    return this.tools.fetcher.robots.rulesOf(new URL(url).origin, signal).catch((error: unknown) => {
      if (!(asPageError(error) instanceof PageError)) throw error;
      return undefined;
    });
  }
}

/** A file of a site, such as a sitemap, under the same rules as its pages. It is not stored. Throws a `PageError`. */
export class DownloadFile extends Query<{ url: string; bytes: Buffer }> {
  constructor(readonly request: Pick<OutboundRequest, 'url' | 'maxBytes' | 'originHeaders' | 'signal'>) {
    super();
  }
}

@QueryHandler(DownloadFile)
export class DownloadFileHandler implements IQueryHandler<DownloadFile> {
  constructor(private readonly tools: StepTools) {}

  execute({ request }: DownloadFile): Promise<{ url: string; bytes: Buffer }> {
    return this.tools.fetcher.download({ ...request, longestWaitMs: LONGEST_WAIT_MS });
  }
}
