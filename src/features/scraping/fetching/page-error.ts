import { STATUS_CODES } from 'node:http';
import { FETCH_ERROR_CODES, FetchError } from '../../../platform/outbound/requests/fetch-error.js';
import type { ResponseHeaders } from '../../../platform/outbound/outbound.js';
import { isRetryableStatus, retryAfterMs } from '../../../platform/outbound/retry-after.js';
import { StepError } from '../common/step-error.js';

export const PAGE_ERROR_CODES = [
  ...FETCH_ERROR_CODES,
  /** The status is not 2xx. Retryable for 408, 425, 429 and 5xx (but 501 and 505). */
  'http_status',
  /** robots.txt forbids the page, or one that it redirects to. Final. */
  'robots_disallowed',
  /** robots.txt answers 429 or 5xx, which forbids the whole site for now. Retryable. */
  'robots_unavailable',
  /** The host is paused, or its Crawl-delay is long, so the page was not requested. Waiting for it costs no attempt. */
  'host_busy',
  /** An image or another file that is no web page, text or PDF. Final. */
  'not_a_page',
  /** The page asks for consent to cookies and shows nothing else. Final. */
  'consent_required',
  /** A page of a crawl redirects to another page of it. Final. */
  'duplicate',
  /** A page of a crawl redirects to an address that the crawl leaves out. Final. */
  'out_of_scope',
  /** Chromium is not installed, or cannot have its sandbox. The message says what to do. Final. */
  'browser_missing',
  /** Chromium crashed, was killed or did not start. Retryable. */
  'browser_failed',
] as const;

export type PageErrorCode = (typeof PAGE_ERROR_CODES)[number];

/** Why a page could not be fetched or rendered. */
export class PageError extends StepError<PageErrorCode> {}

/** The browser shows no page for a download or a PDF. A plain fetch may still read it. */
export class FileInBrowser extends PageError {
  constructor() {
    super('not_a_page', 'The address holds a file to download, not a web page.');
  }
}

/** Turns a FetchError into a PageError, and leaves any other error as it is. */
export function asPageError(error: unknown): unknown {
  return error instanceof FetchError ? new PageError(error.code, error.message, error.retryable) : error;
}

export function statusError(url: string, status: number, headers: ResponseHeaders): PageError {
  const message = `${new URL(url).host} answered ${`${status} ${STATUS_CODES[status] ?? ''}`.trim()}.`;
  return new PageError('http_status', message, isRetryableStatus(status), retryAfterMs(headers));
}

export function isSuccess(status: number): boolean {
  return status >= 200 && status < 300;
}
