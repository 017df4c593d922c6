import type { CDPSession } from 'playwright-core';
import type { OutboundRequest } from '../../../platform/outbound/outbound.js';
import { headersFor, mergeCookies, type OriginHeaders } from '../../../platform/outbound/requests/origin-headers.js';

/** Gives the credentials to their origin once for each request, and declines the rest: Chromium would wait for a person. */
export function answerAuthChallenges(
  devtools: CDPSession,
  origin: string,
  credentials: OutboundRequest['credentials'],
): void {
  const tried = new Set<string>();
  devtools.on('Fetch.authRequired', ({ requestId, request }) => {
    const offered = credentials && new URL(request.url).origin === origin && !tried.has(requestId);
    tried.add(requestId);
    const authChallengeResponse = offered
      ? ({ response: 'ProvideCredentials', ...credentials } as const)
      : ({ response: 'CancelAuth' } as const);
    // The page may have dropped the request meanwhile.
    devtools.send('Fetch.continueWithAuth', { requestId, authChallengeResponse }).catch(() => undefined);
  });
}

/**
 * A request's headers together with those that the user gave, or undefined if it gets none of them. Chromium pauses each
 * hop of a redirect anew, and does not carry these over to it.
 */
export function withGivenHeaders(
  request: { url: string; headers: Record<string, string> },
  originHeaders: OriginHeaders | undefined,
): { name: string; value: string }[] | undefined {
  if (!originHeaders) return undefined;
  const url = new URL(request.url);
  const given = headersFor(url, originHeaders);
  const own = Object.fromEntries(Object.entries(request.headers).map(([name, value]) => [name.toLowerCase(), value]));
  // A frame of another site must not act or read as the user.
  if (Object.keys(given).length === 0 || (own.origin ?? url.origin) !== url.origin) return undefined;
  const cookie = own.cookie && { cookie: mergeCookies(given.cookie, own.cookie) };
  return Object.entries({ ...own, ...given, ...cookie }).map(([name, value]) => ({ name, value }));
}
