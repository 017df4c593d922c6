// Google Reader's JSON, which its API and the exports of many readers share.
import { decodeHTMLStrict } from 'entities';
import { z } from 'zod';
import { oneLine, textOrHtmlLine } from '../../feeds/parsing/parsing.contract.js';
import { feedIn, labelIn, stateIn } from '../../greader/greader.contract.js';
import { addressOf, type Archive, type ArchivedEntry, type ArchivedFeed, archiveOf, isKept } from './archive.js';
import { optionalList, optionalText, shaped } from './shapes.js';

/** As milliseconds it is in 1973, and as seconds in the year 5138. */
const LEAST_MILLISECONDS = 1e11;

const links = optionalList(z.object({ href: z.string(), type: optionalText, length: optionalText }));
const body = z.object({ content: optionalText }).nullable().catch(null);

const itemShape = z.object({
  id: optionalText,
  guid: optionalText,
  title: optionalText,
  author: optionalText,
  published: optionalText,
  crawlTimeMsec: optionalText,
  canonical: links,
  alternate: links,
  enclosure: links,
  content: body,
  summary: body,
  categories: optionalList(z.string()),
  annotations: optionalList(z.object({ content: z.string() })),
  origin: z.object({ streamId: optionalText, feedUrl: optionalText, title: optionalText }).nullable().catch(null),
});
export type Item = z.output<typeof itemShape>;

export const itemsShape = z.object({ id: optionalText, items: z.array(itemShape) });

export const subscriptionsShape = z.object({
  subscriptions: z.array(
    z.object({
      id: z.string(),
      url: optionalText,
      title: optionalText,
      categories: optionalList(z.object({ id: optionalText, label: optionalText })),
    }),
  ),
});
export type Subscription = z.output<typeof subscriptionsShape>['subscriptions'][number];

export function foldersOf({ categories }: Subscription): string[] {
  return categories.flatMap(({ id, label }) => label?.trim() || labelIn(id ?? '') || []);
}

export function feedOf(subscription: Subscription): ArchivedFeed {
  const { id, url, title } = subscription;
  return { url: url || (feedIn(id) ?? id), name: oneLine(title ?? ''), category: foldersOf(subscription)[0] ?? null };
}

/** A source has one category, so the others are reported. */
export function readSubscriptions(subscriptions: Subscription[]): Archive {
  const skipped = subscriptions.flatMap((subscription) => {
    const [, ...others] = foldersOf(subscription);
    const reason = `A source has one category, so it is not also in ${others.join(', ')}.`;
    return others.length > 0 ? [{ url: addressOf(feedOf(subscription).url) ?? '', reason }] : [];
  });
  return archiveOf({ feeds: subscriptions.map(feedOf), skipped });
}

/** The protocol spells an item's labels and its feed's folders alike, so each of `folders` is taken out once. */
export function entryOf(item: Item, feed: string | null, folders: string[]): ArchivedEntry {
  const states = item.categories.map(stateIn);
  const unseenFolders = new Set(folders);
  const labels = item.categories.flatMap((tag) => labelIn(tag) ?? []).filter((name) => !unseenFolders.delete(name));
  const entry: ArchivedEntry = {
    feed,
    guid: item.guid && decodeHTMLStrict(item.guid),
    url: [...item.canonical, ...item.alternate].find(({ href }) => href)?.href ?? null,
    title: oneLine(item.title ?? ''),
    date: timeOf(item.published) ?? timeOf(item.crawlTimeMsec),
    read: states.includes('read') && !states.includes('kept-unread'),
    starred: states.includes('starred'),
    bookmarked: false,
    labels: [...new Set(labels)],
    comments: item.annotations.map(({ content }) => content),
  };
  if (!isKept(entry)) return entry;
  const text = {
    author: item.author,
    html: item.content?.content || item.summary?.content || '',
    enclosures: item.enclosure.map(({ href: url, type, length }) => ({ url, type, length, duration: null })),
    tags: item.categories.filter((tag) => !tag.startsWith('user/')),
  };
  return { ...entry, text };
}

/** The protocol has seconds in one field and milliseconds in another, and some readers mix them up. */
function timeOf(written: string | null): number | null {
  const number = Number(written);
  const time = Math.abs(number) < LEAST_MILLISECONDS ? number * 1000 : number;
  return time !== 0 && time > Date.UTC(100) && time < Date.UTC(10_000) ? time : null;
}

/** Reads a file of items. `folders` has the category of each feed that came with it, by address. */
export function readItems(json: unknown, folders: Map<string | null, string | null>): Archive {
  const { id: stream, items } = shaped(itemsShape, json, 'The list of items');
  const feeds = new Map<string, ArchivedFeed>();
  const entries = items.map((item) => {
    const { streamId, feedUrl, title } = item.origin ?? {};
    const written = feedUrl ?? feedIn(streamId ?? stream ?? '') ?? '';
    // A server's own id for a feed may be a number, which would pass for an IP address.
    const feed = /^\w*$/.test(written) ? null : addressOf(written);
    // The items of one feed's file belong to a subscription. Those of a list of stars may be of feeds that the user left.
    if (feed && /(^|\/)feed\//.test(stream ?? '') && !folders.has(feed))
      feeds.set(feed, { url: written, name: textOrHtmlLine(title ?? ''), category: null });
    // FreshRSS, which alone writes `feedUrl`, leaves the folder out of a file's items.
    const folder = feedUrl ? undefined : folders.get(feed);
    const categories = [...item.categories, ...impliedTags(stream ?? '', item.categories)];
    return entryOf({ ...item, title: textOrHtmlLine(item.title ?? ''), categories }, feed, folder ? [folder] : []);
  });
  return archiveOf({ feeds: [...feeds.values()], entries });
}

/** The items in a file of stars, or of one label, need not repeat that tag. */
function impliedTags(stream: string, tags: string[]): string[] {
  const starred = ['user/-/state/com.google/starred'];
  // FreshRSS puts labelled entries in the same file.
  if (stream.endsWith('/state/org.freshrss/starred')) return tags.some(labelIn) ? [] : starred;
  if (stateIn(stream) === 'starred') return starred;
  const label = labelIn(stream);
  return label && !tags.map(labelIn).includes(label) ? [stream] : [];
}
