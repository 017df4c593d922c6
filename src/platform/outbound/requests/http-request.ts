import type { Readable } from 'node:stream';
import { unescape } from 'node:querystring';
import { FetchError } from './fetch-error.js';

/** What a caller asks for. */
export interface RequestInput {
  url: string;
  method?: string;
  /** Those that are undefined are left out. */
  headers?: Record<string, string | undefined>;
  body?: string | Buffer;
  /** Sent as Basic authentication, to the URL's own origin only. Defaults to those typed into the URL. */
  credentials?: { username: string; password: string } | null;
}

/** One request in a chain of redirects. */
export interface HttpRequest {
  url: URL;
  method: string;
  headers: Record<string, string>;
  body?: string | Buffer;
}

export interface HttpResponse {
  statusCode: number;
  headers: Record<string, string | string[] | undefined>;
  body: Readable;
}

const REDIRECTS = new Set([301, 302, 303, 307, 308]);

export function firstRequest(request: RequestInput, userAgent: string): HttpRequest {
  const url = requireWebUrl(request.url);
  const headers: HttpRequest['headers'] = {
    'user-agent': userAgent,
    accept: '*/*',
    'accept-encoding': 'gzip, deflate, br',
  };
  for (const [name, value] of Object.entries(request.headers ?? {})) {
    if (value !== undefined) headers[name.toLowerCase()] = value;
  }
  const typed = takeCredentials(url);
  const login = request.credentials ?? typed;
  if (login) headers.authorization = basicAuthorization(login);
  return { url, method: request.method ?? 'GET', headers, body: request.body };
}

/** The request that an answer redirects to, if it does. */
export function redirectedRequest(
  outgoing: HttpRequest,
  status: number,
  location: string | undefined,
): HttpRequest | undefined {
  if (!location || !REDIRECTS.has(status)) return undefined;
  // Header bytes arrive as Latin-1. Escaping them one by one keeps them as sent, whatever their encoding.
  const escaped = location.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`);
  const url = webUrl(escaped, outgoing.url);
  if (!url)
    throw new FetchError('invalid_url', `${outgoing.url.host} redirects to an address that is not http or https.`);
  takeCredentials(url);
  const headers = { ...outgoing.headers };
  if (!keepsCredentials(outgoing.url, url)) delete headers.authorization;
  const becomesGet = status === 303 ? outgoing.method !== 'HEAD' : status < 303 && outgoing.method === 'POST';
  if (!becomesGet) return { ...outgoing, url, headers };
  delete headers['content-type'];
  return { url, method: 'GET', headers };
}

export function basicAuthorization({ username, password }: { username: string; password: string }): string {
  return `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;
}

export function keepsCredentials(from: URL, to: URL): boolean {
  return from.host === to.host && (from.protocol === to.protocol || to.protocol === 'https:');
}

/** Parses an http or https URL, and nothing else. */
export function webUrl(text: string, base?: URL): URL | undefined {
  const url = URL.parse(text, base?.href);
  return url?.protocol === 'http:' || url?.protocol === 'https:' ? url : undefined;
}

export function isSamePage(a: URL, b: URL): boolean {
  return a.origin === b.origin && a.pathname === b.pathname && a.search === b.search;
}

export function requireWebUrl(text: string): URL {
  const url = webUrl(text);
  if (!url) throw new FetchError('invalid_url', 'The address is not a valid http or https URL.');
  return url;
}

export function takeCredentials(url: URL): RequestInput['credentials'] {
  if (!url.username && !url.password) return null;
  const credentials = { username: unescape(url.username), password: unescape(url.password) };
  url.username = url.password = '';
  return credentials;
}
