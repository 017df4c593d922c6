// Reads what `GET /user/export` gives, of this version or an earlier one.
import { z } from 'zod';
import { parseWatch } from '../../feeds/opml/read-opml.contract.js';
import {
  type Archive,
  type ArchivedEntry,
  type ArchivedFeed,
  type ArchivedRule,
  archiveOf,
  counted,
  isKept,
  keyOf,
} from '../archive/archive.js';
import { optionalText, shaped } from '../archive/shapes.js';

const names = z.array(z.string()).default([]);
const time = z.iso.datetime({ offset: true }).transform((text) => Date.parse(text));

const entryShape = z.object({
  id: z.string(),
  source: z.string().nullable(),
  guid: optionalText,
  url: optionalText,
  title: optionalText,
  publishedAt: time.nullable(),
  author: optionalText,
  content: optionalText,
  tags: names,
  commentsUrl: optionalText,
  imageUrl: optionalText,
  enclosures: z
    .array(z.object({ url: optionalText, type: optionalText, length: optionalText, duration: optionalText }))
    .default([]),
  processing: z.object({ fullText: optionalText }).nullish(),
  is_read: z.boolean().default(false),
  is_starred: z.boolean().default(false),
  is_bookmarked: z.boolean().default(false),
  labels: names,
});

const sourceShape = z.looseObject({
  id: z.string(),
  url: z.string(),
  name: z.string(),
  category: z.int().nullable(),
  fullText: z.boolean().default(false),
  stages: names,
  unread: z.int(),
  kind: z.string().default('feed'),
  selector: optionalText,
});

const ruleShape = z.looseObject({
  source: z.string().nullish(),
  category: z.int().nullish(),
  actions: z.record(z.string(), z.unknown()),
  webhookOrigin: optionalText,
});

const exportShape = z.looseObject({
  exportedAt: time,
  categories: z.array(z.object({ id: z.int(), name: z.string() })),
  sources: z.array(sourceShape),
  flags: z.array(z.object({ source: z.string().nullable(), is_read: names })),
  entries: z.array(entryShape),
  entryKeys: z.array(entryShape).optional(),
  comments: z
    .array(z.object({ feed: z.string(), message: z.string().nullable(), createdAt: z.string().default('') }))
    .default([]),
  rules: z.array(ruleShape).default([]),
  settings: z.object({ duplicates: z.enum(['keep', 'read']) }).optional(),
});
type AccountExport = z.output<typeof exportShape>;

/** Labels come with their entries. The other two are records of what happened on the old server. */
const NOT_REPORTED = ['labels', 'history', 'imports'];
const NOT_RESTORED: Partial<Record<string, string>> = {
  apiKeys: 'an export has no tokens. Create new keys',
  shares: 'an export has no secret addresses. Create new shares',
};
const NO_WEBHOOK = "A rule's webhook is left out: an export has only the origin of its address. Add it again.";

export function readAccountExport(json: object): Archive {
  const account = shaped(exportShape, json, "The account's export");
  const { categories, sources, settings } = account;
  const categoryNames = new Map<unknown, string>(categories.map(({ id, name }) => [id, name]));
  const skipped = leftOut(account);
  const feeds = new Map<unknown, ArchivedFeed>();
  for (const source of sources) {
    const { id, url, name, category, fullText, stages, paused, pollMinutes, userAgent } = source;
    const parsed = parseWatch(source.kind, source.selector);
    if ('invalid' in parsed) skipped.push({ url, reason: parsed.invalid });
    else
      feeds.set(id, {
        url,
        watch: parsed.watch,
        // A source with no title shows its address.
        name: name === url ? null : name,
        category: categoryNames.get(category) ?? null,
        stages: fullText ? stages : undefined,
        settings: Object.fromEntries(
          Object.entries({ paused, pollMinutes, userAgent, fullText }).filter(([, value]) => value),
        ),
        readBefore: !account.entryKeys && source.unread === 0 ? account.exportedAt : undefined,
      });
  }
  const keys = new Map([...feeds].map(([id, feed]) => [id, keyOf(feed)]));
  const rules = account.rules.flatMap(({ source, category, webhookOrigin, ...fields }): ArchivedRule[] => {
    if (webhookOrigin) skipped.push({ url: webhookOrigin, reason: NO_WEBHOOK });
    if (webhookOrigin && Object.keys(fields.actions).length === 0) return [];
    const feed = source ? (keys.get(source) ?? '') : undefined;
    return [{ feed, category: category ? (categoryNames.get(category) ?? '') : undefined, fields }];
  });
  const entries = entriesOf(account, keys);
  return archiveOf({
    feeds: [...feeds.values()],
    categories: [...categoryNames.values()],
    entries,
    rules,
    duplicatesArriveRead: settings?.duplicates === 'read',
    skipped,
  });
}

function entriesOf(account: AccountExport, keys: Map<unknown, string>): ArchivedEntry[] {
  const comments = new Map<string, string[]>();
  for (const { feed: id, message } of account.comments.toSorted((a, b) => a.createdAt.localeCompare(b.createdAt)))
    if (message && !comments.get(id)?.push(message)) comments.set(id, [message]);
  const byId = new Map([...(account.entryKeys ?? []), ...account.entries].map((entry) => [entry.id, entry]));
  return [...byId.values()].map((exported) => {
    const { id, source, guid, url, title, publishedAt: date, labels } = exported;
    const marks = { read: exported.is_read, starred: exported.is_starred, bookmarked: exported.is_bookmarked, labels };
    const entry = {
      feed: keys.get(source) ?? null,
      guid,
      url,
      title,
      date,
      ...marks,
      comments: comments.get(id) ?? [],
    };
    const { author, content, processing, enclosures, tags, commentsUrl, imageUrl } = exported;
    const text = { author, html: processing?.fullText ?? content ?? '', enclosures, tags, commentsUrl, imageUrl };
    return isKept(entry) ? { ...entry, text } : entry;
  });
}

function leftOut(account: AccountExport): Archive['skipped'] {
  const { sources, flags, entries, entryKeys, comments } = account;
  const skipped = Object.entries(account).flatMap(([name, list]) => {
    if (name in exportShape.shape || NOT_REPORTED.includes(name) || !Array.isArray(list) || list.length === 0)
      return [];
    const why = NOT_RESTORED[name] ?? 'an import does not restore these';
    return [{ url: '', reason: `${counted(list.length, 'item')} of ${name}: ${why}.` }];
  });
  const listed = new Set([...entries, ...(entryKeys ?? [])].map(({ id }) => id));
  const lostComments = comments.filter(({ feed }) => !listed.has(feed)).length;
  if (lostComments > 0)
    skipped.push({
      url: '',
      reason: `${counted(lostComments, 'comment')} on entries that the export does not describe.`,
    });
  const partlyRead = new Map(sources.flatMap(({ id, url, unread }) => (unread > 0 && !entryKeys ? [[id, url]] : [])));
  for (const { source, is_read: read } of flags) {
    const [url, lost] = [partlyRead.get(source ?? ''), read.filter((id) => !listed.has(id)).length];
    const reason = `${counted(lost, 'read mark')}: this older export names entries only by the ids of its own server.`;
    if (url && lost > 0) skipped.push({ url, reason });
  }
  return skipped;
}
