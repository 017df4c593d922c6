import { escapeAttribute } from '../../platform/html/characters.js';
import { ATOM_TYPE, element } from '../../platform/html/xml.js';
import { sha256 } from '../../platform/primitives/ids.js';
import { hasSecretParameter } from '../../platform/primitives/redact.js';
import type { Entry } from '../reading/entries/entry.contract.js';

const ENTRY_ID = /^urn:feedlog:entry:[\da-f]{32}$/;
const QUOTED_ADDRESS = /"(https?:[^"\s<]*)"/g;

export type SharedEntry = Omit<Entry, 'content'> & { content: string | null };

/**
 * A link such as `#note` is resolved against the feed's address if its entry has none, and that address may hold a token.
 * After a redirect or a move it is another address, which is known by having the same token.
 */
export function withoutFeedAddress(entry: Entry, feedUrl: string | undefined): SharedEntry {
  const content = entry.content?.toString() ?? null;
  if (!feedUrl) return { ...entry, content };
  const feed = URL.parse(feedUrl);
  const secretQuery = feed && hasSecretParameter(feed) && feed.search;
  const isFeed = ([address = '']: string[]): boolean =>
    address === feedUrl || Boolean(secretQuery && address.endsWith(secretQuery));
  const unlessFeed = (url: string | null): string | null => (url && isFeed(url.split('#')) ? null : url);
  const withoutFeed = (quoted: string, address: string): string => {
    const parts = address.replaceAll('&amp;', '&').split('#');
    return isFeed(parts) ? `"#${escapeAttribute(parts[1] ?? '')}"` : quoted;
  };
  return {
    ...entry,
    url: unlessFeed(entry.url),
    commentsUrl: unlessFeed(entry.commentsUrl),
    content: content?.replace(QUOTED_ADDRESS, withoutFeed) ?? null,
  };
}

/** The same entries give the same document. It has nothing of the user's but the share's name: no flags, labels or sources. */
export function atomOf(
  share: { id: string; name: string; url: string; createdAt: string },
  entries: SharedEntry[],
): string {
  const distinct = new Map<string, SharedEntry>();
  for (const entry of entries) {
    const id = idOf(entry);
    if (!distinct.has(id) || entry.guid !== id) distinct.set(id, entry);
  }
  const updated = entries.reduce((last, { discoveredAt: at }) => (at > last ? at : last), share.createdAt);
  return [
    '<?xml version="1.0" encoding="UTF-8"?>\n<feed xmlns="http://www.w3.org/2005/Atom">',
    element('id', {}, `urn:feedlog:share:${share.id}`),
    element('title', { type: 'text' }, share.name),
    element('updated', {}, updated),
    element('link', { rel: 'self', type: ATOM_TYPE, href: share.url }),
    element('generator', {}, 'Feedlog'),
    ...[...distinct].map(([id, entry]) => entryOf(id, entry)),
    '\n</feed>\n',
  ].join('');
}

/** An entry that came from a share keeps its id. Otherwise a user who subscribes to their own share would get copies without end. */
function idOf({ id, guid, discoveredAt }: SharedEntry): string {
  return guid && ENTRY_ID.test(guid) ? guid : `urn:feedlog:entry:${sha256(`${id} ${discoveredAt}`).slice(0, 32)}`;
}

function entryOf(id: string, entry: SharedEntry): string {
  const { title, url, author, content, publishedAt, discoveredAt, tags, commentsUrl, enclosures } = entry;
  return [
    '\n<entry>',
    element('id', {}, id),
    element('title', { type: 'text' }, title ?? ''),
    publishedAt ? element('published', {}, publishedAt) : '',
    element('updated', {}, publishedAt ?? discoveredAt),
    // Atom requires an author.
    `<author>${element('name', {}, author ?? (URL.parse(url ?? '')?.hostname || 'Unknown'))}</author>`,
    url ? element('link', { rel: 'alternate', href: url }) : '',
    commentsUrl ? element('link', { rel: 'replies', type: 'text/html', href: commentsUrl }) : '',
    ...enclosures.map(({ url: href, type, length }) =>
      element('link', { rel: 'enclosure', href, ...(type && { type }), ...(length && { length: String(length) }) }),
    ),
    ...tags.map((term) => element('category', { term })),
    // Atom requires either content or a link.
    content || !url ? element('content', { type: 'html' }, content ?? '') : '',
    '</entry>',
  ].join('');
}
