import { withoutLogin } from '../../../platform/html/addresses.js';
import { decodeText, hasDefaultLabel } from '../../../platform/html/decode.js';
import type { DiffOutcome, DiffRequest, FeedDiff, Known } from './feed-diff.js';
import { detailsToStore, enclosuresToStore, toEntry } from './entry.js';
import type { FeedDocument, Item, ParsedFeed } from '../parsing/feed-document.js';
import { identify, linkHash } from '../identity/fingerprint.js';
import {
  encodeIdentity,
  type Identity,
  type ItemIdentity,
  type KnownEntry,
  KnownIdentities,
} from '../identity/identity.js';
import { findJson, openJsonFeed, startsAsJson } from '../parsing/json-feed.js';
import { checkBodies, MAX_DIFF_LENGTH, tooMany, Unreadable } from '../parsing/limits.js';
import { listingKey, matchItems } from '../identity/matching.js';
import { neighbourDates, oldestFirst } from './oldest-first.js';
import { recogniseItems } from '../identity/raw-items.js';
import { revisionsOf, withNewDetails } from '../identity/revisions.js';
import { feedsOfPage, isWebPage } from '../parsing/web-page.js';
import { openXmlFeed } from '../parsing/xml/xml-feed.js';
import { findRoot } from '../parsing/xml/split-items.js';

/**
 * Reads a downloaded document, and tells what it adds to the feed's stored entries. The format is known from the
 * content, never from the content type. It does no I/O: it is asynchronous only because rss-parser is.
 */
export async function diffFeed({
  bytes,
  url,
  contentType,
  known,
  isListOfLinks = false,
}: DiffRequest): Promise<DiffOutcome> {
  const text = decodeText(bytes, contentType);
  const traits = { mayBeGarbled: known.seqs.length > 0 && hasDefaultLabel(contentType), isListOfLinks };
  try {
    const root = startsAsJson(text) ? null : findRoot(text);
    if (root) return await compare(openXmlFeed(text, root, url), known, traits);
    const json = findJson(text);
    if (json !== null) return await compare(openJsonFeed(json, url), known, traits);
    if (/<opml[\s>]/i.test(text)) throw new Unreadable('The document is an OPML list of feeds, not a feed: import it.');
    if (isWebPage(text)) return { kind: 'page', feedUrls: feedsOfPage(text, url) };
    throw new Unreadable(text.trim() ? 'The document is not an RSS, Atom or JSON feed.' : 'The document is empty.');
  } catch (error) {
    if (error instanceof Unreadable) return { kind: 'unreadable', reason: error.message };
    throw error;
  }
}

async function compare(
  document: FeedDocument,
  rows: Known,
  { mayBeGarbled, isListOfLinks }: Record<'mayBeGarbled' | 'isListOfLinks', boolean>,
): Promise<FeedDiff> {
  const known = new KnownIdentities([rows]);
  const rawItems = recogniseItems(document.rawItems, known, mayBeGarbled);
  const unchanged = [...new Set(rawItems.flatMap(({ entry }) => entry ?? []))];
  // An unchanged item is parsed only if its entry was stored without details.
  const wanted = rawItems.filter(({ entry }) => !entry?.details);
  const feed = await document.parse(wanted.map(({ text }) => text));
  checkBodies(feed.items.map(({ html }) => html));
  const parsed = wanted.flatMap((raw, index) => (feed.items[index] ? { ...raw, item: feed.items[index] } : []));
  const items = identifyItems(
    parsed.filter(({ entry }) => !entry),
    unchanged,
  );

  const pairs = matchItems([...items.keys()], unchanged, known, linkHash(feed.siteUrl), isListOfLinks);
  const revisions = revisionsOf(pairs, unchanged);
  const byRawHash = new Map([...items.keys()].map((identity) => [identity.raw, identity]));
  const inOrder = oldestFirst<Identity>(
    rawItems.flatMap(({ hash, entry }) => entry ?? byRawHash.get(hash) ?? []),
    ({ date }) => date,
  );

  const offered = [...unchanged, ...pairs.values()].map(({ seq }) => seq).sort((a, b) => a - b);
  const diff: FeedDiff = {
    ...headerOf(feed),
    kind: 'feed',
    offered,
    discovered: [],
    revised: [],
    detailed: [],
    renewed: [],
  };
  const bounded = lengthLimit();
  const noteDetails = (item: Item, identity: ItemIdentity, entry: KnownEntry): void => {
    const updated = withNewDetails(identity, entry);
    if (updated)
      diff.detailed.push({ seq: entry.seq, identity: encodeIdentity(updated), details: bounded(detailsToStore(item)) });
  };
  for (const { item, hash, entry } of parsed) if (entry) noteDetails(item, identify(item, hash), entry);
  const neighbours = neighbourDates(
    inOrder.map((identity) => ({ date: identity.date, isNew: items.has(identity) && !pairs.has(identity) })),
  );
  for (const [index, identity] of inOrder.entries()) {
    const [item, entry, revision] = [items.get(identity), pairs.get(identity), revisions.get(identity)];
    const neighbourDate = neighbours[index];
    if (item && !entry)
      diff.discovered.push({
        ...bounded(toEntry(item, identity)),
        ...(neighbourDate !== undefined && { neighbourDate }),
      });
    if (!item || !entry) continue;
    if (revision) diff.revised.push({ ...bounded(toEntry(item, revision)), seq: entry.seq });
    else noteDetails(item, identity, entry);
    if (!revision && item.enclosures.length > 0)
      diff.renewed.push({ seq: entry.seq, enclosures: bounded(enclosuresToStore(item)) });
  }
  return rows.isPartial ? { ...diff, lookups: known.lookups } : diff;
}

function headerOf({
  title,
  siteUrl,
  details,
  newFeedUrl,
  hubLinks,
  ttlMinutes,
}: ParsedFeed): Pick<FeedDiff, Exclude<keyof ParsedFeed, 'items'>> {
  return {
    title,
    siteUrl: siteUrl && withoutLogin(siteUrl),
    details: { ...details, iconUrl: details.iconUrl && withoutLogin(details.iconUrl) },
    newFeedUrl: newFeedUrl && withoutLogin(newFeedUrl),
    hubLinks,
    ttlMinutes,
  };
}

/** Gives the items by identity, leaving out those that are empty or that the document lists twice. */
function identifyItems(parsed: { item: Item; hash: string }[], unchanged: Identity[]): Map<ItemIdentity, Item> {
  const listings = new Set(unchanged.map(listingKey));
  const items = new Map<ItemIdentity, Item>();
  for (const { item, hash } of parsed) {
    if (isEmpty(item)) continue;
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

/** Gives a function that passes values on, and refuses the feed once their texts are too long in all. */
function lengthLimit(): <Value>(value: Value) => Value {
  let length = 0;
  return (value) => {
    length += textLength(value);
    if (length > MAX_DIFF_LENGTH) throw tooMany(MAX_DIFF_LENGTH, 'characters once its links and authors are filled in');
    return value;
  };
}

function textLength(value: unknown): number {
  if (typeof value === 'string') return value.length;
  return Object.values(value ?? {}).reduce<number>((sum, each) => sum + textLength(each), 0);
}
