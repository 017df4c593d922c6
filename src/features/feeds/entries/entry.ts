import type { Stamped } from '../../../platform/event-log/event.js';
import { type EntryBody, toContentJson, UNPROCESSED } from '../feed/entry-body.js';
import type { EntryDescribed, EntryDiscovered, EntryEvent, EntryProcessed, EntryRevised } from '../feed/feed.events.js';

const NO_CONTENT = toContentJson('');

/** The result depends on neither the order of the events nor repeats, since a spared event comes again as a copy. */
export function evolveEntry(before: EntryBody | undefined, event: Stamped<EntryEvent>, _id: number): EntryBody {
  const entry = before ?? emptyEntry(_id, event.at);
  const after = withEvent(entry, event);
  const { contentJson, title, url, author, enclosures, details, processing, versions, progress } = after;
  after.edits = versions.length - 1 + progress.length;
  after.bytes = contentJson.length + Buffer.byteLength(JSON.stringify([title, url, author, enclosures, processing]));
  if (details) after.bytes += JSON.stringify(details).length;
  return after;
}

function withEvent(entry: EntryBody, event: Stamped<EntryEvent>): EntryBody {
  if (event.type === 'EntryProcessed') return withProgress(entry, event);
  return event.type === 'EntryDescribed' ? withDetails(entry, event) : withVersion(entry, event);
}

function withDetails(entry: EntryBody, { data, revision }: Stamped<EntryDescribed>): EntryBody {
  if (revision <= (entry.describedAt ?? -1)) return entry;
  const isLatest = revision > (entry.versions.at(-1) ?? -1);
  return { ...entry, describedAt: revision, ...(isLatest && { details: data.details }) };
}

function emptyEntry(_id: number, discoveredAt: string): EntryBody {
  return {
    _id,
    title: null,
    url: null,
    author: null,
    publishedAt: null,
    enclosures: [],
    discoveredAt,
    contentJson: NO_CONTENT,
    processing: null,
    edits: 0,
    versions: [],
    progress: [],
    bytes: 0,
  };
}

function withVersion(
  entry: EntryBody,
  { type, data, at, revision }: Stamped<EntryDiscovered | EntryRevised>,
): EntryBody {
  if (entry.versions.includes(revision)) return entry;
  const versions = [...entry.versions, revision].sort((a, b) => a - b);
  const discoveredAt = type === 'EntryDiscovered' ? at : entry.discoveredAt;
  if (revision !== versions.at(-1)) return { ...entry, versions, discoveredAt };
  const { title, url, author, publishedAt, enclosures, content } = data;
  const contentJson = toContentJson(content);
  const after = { ...entry, title, url, author, publishedAt, enclosures, contentJson, versions, discoveredAt };
  if (data.details && revision > (entry.describedAt ?? -1)) after.details = data.details;
  return after;
}

function withProgress(entry: EntryBody, { data, revision }: Stamped<EntryProcessed>): EntryBody {
  if (entry.progress.some((each) => each.revision === revision)) return entry;
  const setLater = entry.progress.flatMap((each) => (each.revision > revision ? each.fields : []));
  const changes = Object.entries(data.changes).filter(([field]) => !setLater.includes(field));
  const progress = [...entry.progress, { revision, fields: Object.keys(data.changes) }];
  return {
    ...entry,
    processing: { ...UNPROCESSED, ...entry.processing, ...Object.fromEntries(changes) },
    progress: progress.sort((a, b) => a.revision - b.revision),
  };
}
