import { decodeText } from '../../../platform/html/decode.js';
import type { DiffOutcome, EntryVersion, DiffRequest, FeedDiff } from './feed-diff.js';
import { toEntry } from './entry.js';
import type { FeedDocument, Item } from '../parsing/feed-document.js';
import { identify, linkHash } from './fingerprint.js';
import { hashOf, type Identity, KnownRows } from './identity.js';
import { findJson, openJsonFeed, startsAsJson } from '../parsing/json-feed.js';
import { MAX_DIFF_LENGTH, tooMany, Unreadable } from '../parsing/limits.js';
import { listingKey, matchItems } from './matching.js';
import { oldestFirst } from './oldest-first.js';
import { revisionsOf } from './revisions.js';
import { feedsOfPage, isWebPage } from '../parsing/web-page.js';
import { openXmlFeed } from '../parsing/xml/xml-feed.js';
import { findRoot } from '../parsing/xml/xml-outline.js';

/**
 * Reads a downloaded document, and tells what it adds to the feed's stored entries. The format is known from the
 * content, never from the content type. It does no I/O: it is asynchronous only because rss-parser is.
 */
export async function diffFeed({ bytes, url, contentType, known }: DiffRequest): Promise<DiffOutcome> {
  const text = decodeText(bytes, contentType);
  try {
    const root = startsAsJson(text) ? null : findRoot(text);
    if (root) return await compare(await openXmlFeed(text, root, url), new KnownRows(known));
    const json = findJson(text);
    if (json !== null) return await compare(openJsonFeed(json, url), new KnownRows(known));
    if (/<opml[\s>]/i.test(text)) throw new Unreadable('The document is an OPML list of feeds, not a feed: import it.');
    if (isWebPage(text)) return { kind: 'page', feedUrls: feedsOfPage(text, url) };
    throw new Unreadable(text.trim() ? 'The document is not an RSS, Atom or JSON feed.' : 'The document is empty.');
  } catch (error) {
    if (error instanceof Unreadable) return { kind: 'unreadable', reason: error.message };
    throw error;
  }
}

async function compare(feed: FeedDocument, known: KnownRows): Promise<FeedDiff> {
  const sources = new Map(feed.sources.map((source) => [hashOf(source), source]));
  const untouched = new Map(known.having('source', [...sources.keys()]).map((entry) => [entry.source, entry]));
  const unchanged = [...untouched.values()];
  const items = await readItems(
    feed,
    [...sources].filter(([hash]) => !untouched.has(hash)),
    unchanged,
  );

  const pairs = matchItems([...items.keys()], unchanged, known, linkHash(feed.siteUrl));
  const revisions = revisionsOf(pairs, unchanged);
  const bySource = new Map<string, Identity>([...unchanged, ...items.keys()].map((item) => [item.source, item]));
  const inOrder = oldestFirst(
    [...sources.keys()].flatMap((hash) => bySource.get(hash) ?? []),
    ({ date }) => date,
  );

  const { title, siteUrl, ttlMinutes } = feed;
  const offered = [...unchanged, ...pairs.values()].map(({ seq }) => seq).sort((a, b) => a - b);
  const digest: FeedDiff = { kind: 'feed', title, siteUrl, ttlMinutes, offered, discovered: [], revised: [] };
  const store = boundedEntries();
  for (const identity of inOrder) {
    const [item, entry, revision] = [items.get(identity), pairs.get(identity), revisions.get(identity)];
    if (item && !entry) digest.discovered.push(store(item, identity));
    if (item && entry && revision) digest.revised.push({ ...store(item, revision), seq: entry.seq });
  }
  return digest;
}

/** Parses items, leaving out those that are empty or that the document lists already. */
async function readItems(
  feed: FeedDocument,
  sources: [hash: string, source: string][],
  listed: Identity[],
): Promise<Map<Identity, Item>> {
  const listings = new Set(listed.map(listingKey));
  const items = new Map<Identity, Item>();
  const parsed = await feed.read(sources.map(([, source]) => source));
  for (const [index, [hash]] of sources.entries()) {
    const item = parsed[index];
    if (!item || isEmpty(item)) continue;
    const identity = identify(item, hash);
    const listing = listingKey(identity);
    if (!listings.has(listing)) items.set(identity, item);
    listings.add(listing);
  }
  return items;
}

function isEmpty({ guid, title, url, html, date, enclosures }: Item): boolean {
  return !guid && !title && !url && !html && date === null && enclosures.length === 0;
}

function boundedEntries(): typeof toEntry {
  let length = 0;
  return (item, identity): EntryVersion => {
    const entry = toEntry(item, identity);
    const { title, author, url, content, enclosures } = entry;
    for (const text of [title, author, url, content, ...enclosures.map((file) => file.url)])
      length += text?.length ?? 0;
    if (length > MAX_DIFF_LENGTH) throw tooMany(MAX_DIFF_LENGTH, 'characters once its links and authors are filled in');
    return entry;
  };
}
