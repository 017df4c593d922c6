import type { CDPSession } from 'playwright-core';
import type { OutboundRequest } from '../../../platform/outbound/outbound.js';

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
