import type { OutboundRequest } from '../../../platform/outbound/outbound.js';

/** What one user has Feedlog send with each request for a feed. Any of it can change the document, so it makes the feed private. */
export interface Credentials {
  username?: string;
  password?: string;
  cookie?: string;
  userAgent?: string;
}

/** Null removes a field, and undefined keeps it. */
export type CredentialChanges = { [Field in keyof Credentials]?: string | null };

/** Gives null if no field is left. */
export function mergeCredentials(before: Credentials | null, changes: CredentialChanges | null): Credentials | null {
  const changed = Object.entries(changes ?? {}).filter(([, value]) => value !== undefined);
  const fields = Object.entries({ ...before, ...Object.fromEntries(changed) }).filter(([, value]) => value !== null);
  return fields.length > 0 ? Object.fromEntries(fields) : null;
}

/** What may also go to an origin other than the one that `credentials` were given for. */
export function credentialsElsewhere(credentials: Credentials | null): Credentials | null {
  return mergeCredentials(null, { userAgent: credentials?.userAgent });
}

/** The parts of an outbound request for `url` that carry `credentials`, with these other `headers`. */
export function requestFor(
  url: string,
  credentials: Credentials | null,
  headers: OutboundRequest['headers'],
): Pick<OutboundRequest, 'url' | 'credentials' | 'headers' | 'originHeaders'> {
  const { username, password = '', cookie, userAgent } = credentials ?? {};
  return {
    url,
    credentials: username === undefined ? null : { username, password },
    headers: { ...headers, 'user-agent': userAgent },
    originHeaders: cookie === undefined ? undefined : { url, headers: { cookie } },
  };
}
