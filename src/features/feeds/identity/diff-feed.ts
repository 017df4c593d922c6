import { decodeText } from '../../../platform/html/decode.js';
import type { DiffOutcome, EntryVersion, DiffRequest, FeedDiff, Known } from './feed-diff.js';
import { toEntry } from './entry.js';
import type { FeedDocument, Item } from '../parsing/feed-document.js';
import { identify, linkHash } from './fingerprint.js';
import { hashOf, type Identity, KnownIdentities } from './identity.js';
import { findJson, openJsonFeed, startsAsJson } from '../parsing/json-feed.js';
import { checkBodies, MAX_DIFF_LENGTH, tooMany, Unreadable } from '../parsing/limits.js';
import { listingKey, matchItems } from './matching.js';
import { neighbourDates, oldestFirst } from './oldest-first.js';
import { revisionsOf } from './revisions.js';
import { feedsOfPage, isWebPage } from '../parsing/web-page.js';
import { openXmlFeed } from '../parsing/xml/xml-feed.js';
import { findRoot } from '../parsing/xml/split-items.js';

/**
 * Reads a downloaded document, and tells what it adds to the feed's stored entries. The format is known from the
 * content, never from the content type. It does no I/O: it is asynchronous only because rss-parser is.
 */
export async function diffFeed({ bytes, url, contentType, known }: DiffRequest): Promise<DiffOutcome> {
  const text = decodeText(bytes, contentType);
  try {
    const root = startsAsJson(text) ? null : findRoot(text);
    if (root) return await compare(openXmlFeed(text, root, url), known);
    const json = findJson(text);
    if (json !== null) return await compare(openJsonFeed(json, url), known);
    if (/<opml[\s>]/i.test(text)) throw new Unreadable('The document is an OPML list of feeds, not a feed: import it.');
    if (isWebPage(text)) return { kind: 'page', feedUrls: feedsOfPage(text, url) };
    throw new Unreadable(text.trim() ? 'The document is not an RSS, Atom or JSON feed.' : 'The document is empty.');
  } catch (error) {
    if (error instanceof Unreadable) return { kind: 'unreadable', reason: error.message };
    throw error;
  }
}

async function compare(document: FeedDocument, rows: Known): Promise<FeedDiff> {
  const known = new KnownIdentities([rows]);
  const rawItems = new Map(document.rawItems.map((raw) => [hashOf(raw), raw]));
  const unchangedByHash = new Map(known.having('raw', [...rawItems.keys()]).map((entry) => [entry.raw, entry]));
  const unchanged = [...unchangedByHash.values()];
  const changed = [...rawItems].filter(([hash]) => !unchangedByHash.has(hash));
  const feed = await document.parse(changed.map(([, raw]) => raw));
  checkBodies(feed.items.map(({ html }) => html));
  const items = identifyItems(
    feed.items,
    changed.map(([hash]) => hash),
    unchanged,
  );

  const pairs = matchItems([...items.keys()], unchanged, known, linkHash(feed.siteUrl));
  const revisions = revisionsOf(pairs, unchanged);
  const byRawHash = new Map<string, Identity>([...unchanged, ...items.keys()].map((item) => [item.raw, item]));
  const inOrder = oldestFirst(
    [...rawItems.keys()].flatMap((hash) => byRawHash.get(hash) ?? []),
    ({ date }) => date,
  );

  const { title, siteUrl, ttlMinutes } = feed;
  const offered = [...unchanged, ...pairs.values()].map(({ seq }) => seq).sort((a, b) => a - b);
  const diff: FeedDiff = { kind: 'feed', title, siteUrl, ttlMinutes, offered, discovered: [], revised: [] };
  const toBoundedEntry = boundedEntries();
  const neighbours = neighbourDates(
    inOrder.map((identity) => ({ date: identity.date, isNew: items.has(identity) && !pairs.has(identity) })),
  );
  for (const [index, identity] of inOrder.entries()) {
    const [item, entry, revision] = [items.get(identity), pairs.get(identity), revisions.get(identity)];
    const neighbourDate = neighbours[index];
    if (item && !entry)
      diff.discovered.push({
        ...toBoundedEntry(item, identity),
        ...(neighbourDate !== undefined && { neighbourDate }),
      });
    if (item && entry && revision) diff.revised.push({ ...toBoundedEntry(item, revision), seq: entry.seq });
  }
  return rows.isPartial ? { ...diff, lookups: known.lookups } : diff;
}

/** Gives the items by identity, leaving out those that are empty or that the document lists twice. */
function identifyItems(parsed: Item[], rawHashes: string[], unchanged: Identity[]): Map<Identity, Item> {
  const listings = new Set(unchanged.map(listingKey));
  const items = new Map<Identity, Item>();
  for (const [index, hash] of rawHashes.entries()) {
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

/** Gives a `toEntry` that refuses the feed once its entries are too long in all. */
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
