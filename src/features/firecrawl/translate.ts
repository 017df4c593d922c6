import { unescape } from 'node:querystring';
import type { CrawlPlan } from '../crawling/requests/crawl.commands.js';
import type { SiteMap } from '../crawling/requests/crawl.contract.js';
import { type TaskOptions, taskOptions, type TaskView } from '../scraping/tasks/task.contract.js';
import type { Document } from './answers.contract.js';
import type { CrawlRequest, ScrapeOptions } from './requests.contract.js';

export function taskOptionsOf({ formats, onlyMainContent, headers, fastMode }: ScrapeOptions): TaskOptions {
  const picture = formats.find(({ type }) => type === 'screenshot');
  return {
    render: fastMode ? 'never' : 'auto',
    stages: picture ? ['screenshot'] : [],
    screenshot: picture && taskOptions.shape.screenshot.parse({ ...picture.viewport, fullPage: picture.fullPage }),
    wholePage: !onlyMainContent,
    rawHtml: formats.some(({ type }) => type === 'rawHtml'),
    headers,
  };
}

export function formatsOf({ formats }: ScrapeOptions): string[] {
  return formats.map(({ type }) => type);
}

export function crawlPlanOf(request: CrawlRequest): CrawlPlan {
  return {
    urls: [request.url],
    limit: request.limit,
    discovery: {
      include: request.includePaths,
      exclude: request.excludePaths,
      filterOn: request.regexOnFullURL ? 'url' : 'path',
      subdomains: request.allowSubdomains,
      belowStart: !request.crawlEntireDomain,
      ignoreQuery: request.ignoreQueryParameters,
      maxDepth: request.maxDiscoveryDepth ?? null,
      sitemap: request.sitemap,
      sitemapDepth: 0,
    },
    concurrency: request.maxConcurrency,
    delaySeconds: request.delay,
    options: taskOptionsOf(request.scrapeOptions),
    formats: formatsOf(request.scrapeOptions),
  };
}

/** Undefined for a task without content. */
export function documentOf({ taskId, url, stages, data }: TaskView, formats: string[]): Document | undefined {
  if (!data?.content) return undefined;
  const { content, screenshot } = data;
  const { metadata } = content;
  const given = {
    markdown: content.markdown,
    html: content.html,
    rawHtml: content.rawHtml,
    links: [...new Set(metadata?.links.map((link) => link.url))],
    screenshot: screenshot && `data:image/png;base64,${screenshot.png}`,
  };
  return {
    ...Object.fromEntries(Object.entries(given).filter(([format]) => formats.includes(format))),
    warning: stages.screenshot?.reason,
    metadata: {
      scrapeId: taskId,
      sourceURL: url,
      url: content.url,
      statusCode: metadata?.statusCode ?? undefined,
      contentType: metadata?.contentType ?? undefined,
      title: content.title ?? undefined,
      description: metadata?.description ?? undefined,
      language: content.language ?? undefined,
      author: content.author ?? undefined,
      publishedTime: content.publishedAt ?? undefined,
      robots: metadata?.robots ?? undefined,
      ogImage: metadata?.image ?? undefined,
      ogSiteName: metadata?.siteName ?? undefined,
      numPages: metadata?.pages,
    },
  };
}

/** The links that have any of the words in their path or title, those with the most first. */
export function searchLinks(links: SiteMap['links'], search: string): SiteMap['links'] {
  const words = [...new Set(search.toLowerCase().split(/\s+/))];
  const scored = links.map((link) => {
    const text = `${unescape(link.url.replace(/^https?:\/\/[^/]*/, ''))} ${link.title ?? ''}`.toLowerCase();
    return { link, score: words.filter((word) => text.includes(word)).length };
  });
  return scored
    .flatMap((each) => (each.score > 0 ? each : []))
    .sort((a, b) => b.score - a.score)
    .map(({ link }) => link);
}
