import LinkHeader from 'http-link-header';
import type { OutboundResponse } from '../../../../platform/outbound/outbound.js';
import { webUrl } from '../../../../platform/outbound/requests/http-request.js';
import { hasSecretParameter } from '../../../../platform/primitives/redact.js';
import type { Hub } from '../../feed/feed.contract.js';
import type { HubLinks } from '../../parsing/feed-document.js';

const MAX_LENGTH = 4096;

/** The hub of the feed at `feedUrl`. WebSub has `Link` headers count before the document's own links. */
export function discoverHub(
  feedUrl: string,
  response: Pick<OutboundResponse, 'url' | 'headers'>,
  inDocument: HubLinks | null,
): Hub | null {
  const inHeaders = headerLinks(response.headers.link);
  const [hub, topic] = (['hub', 'self'] as const).map((rel) => {
    const link = inHeaders?.rel(rel)[0]?.uri ?? inDocument?.[rel];
    return link && link.length <= MAX_LENGTH ? webUrl(link, new URL(response.url)) : undefined;
  });
  if (!hub || !topic) return null;
  const [feed, fetched] = [new URL(feedUrl), new URL(response.url)];
  if ([feed, fetched, topic].some(holdsSecret)) return null;
  // A feed that filters or rewrites another often keeps that one's `self` link, and the hub then delivers the original.
  const isOwnTopic = [feed, fetched].some((address) => resourceOf(address) === resourceOf(topic));
  // Over http, anybody on the way sees our secret.
  const isTrusted = isOwnTopic && (hub.protocol === 'https:' || feed.protocol === 'http:');
  return {
    url: hub.href,
    topic: topic.href,
    isTrusted,
    ...(isTrusted && response.url !== feedUrl && { base: response.url }),
  };
}

function headerLinks(header: string | undefined): LinkHeader | undefined {
  try {
    return header === undefined ? undefined : LinkHeader.parse(header);
  } catch {
    return undefined;
  }
}

/** An address without what seldom selects another document: its scheme, `www.`, a last slash and its parameters' order. */
function resourceOf({ host, pathname, search }: URL): string {
  const parameters = new URLSearchParams(search);
  parameters.sort();
  return `${host.replace(/^www\./, '')}${pathname.replace(/\/$/, '')}?${parameters.toString()}`;
}

function holdsSecret(url: URL): boolean {
  return Boolean(url.username || url.password) || hasSecretParameter(url);
}
