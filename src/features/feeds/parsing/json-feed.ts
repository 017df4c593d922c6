import { parseDate } from '../../../platform/dates/dates.js';
import type { FeedDocument, Item } from './feed-document.js';
import {
  absoluteUrl,
  byline,
  descriptionFrom,
  enclosuresFrom,
  languageFrom,
  oneLine,
  tagsFrom,
  textToHtml,
  webUrl,
} from './fields.js';
import {
  checkMarkupCount,
  cutOff,
  MAX_BODY_LENGTH,
  MAX_DEPTH,
  MAX_ITEMS,
  MAX_NODES,
  tooDeep,
  tooMany,
  Unreadable,
} from './limits.js';

type Json = Partial<Record<string, unknown>>;

const FEED_START = /\{\s*"version"\s*:\s*"https?:[\\/]+jsonfeed/;

export function startsAsJson(text: string): boolean {
  return /^\s*(?:\{\s*["}]|\[\s*[[{\]])/.test(text);
}

/** The text from where its JSON starts. A server's warning may come first, but not a web page. */
export function findJson(text: string): string | null {
  if (startsAsJson(text)) return text;
  const start = text.search(FEED_START);
  return start < 0 || /<(?:!doctype|html|body|pre|code)\b/i.test(text.slice(0, start)) ? null : text.slice(start);
}

/** Opens a JSON Feed, version 1 or 1.1. A field of the wrong type counts as absent. */
export function openJsonFeed(text: string, url: string): FeedDocument {
  checkMarkupCount(text, 'document');
  const feed = objectOf(parse(text));
  if (!Array.isArray(feed.items) || !(stringOf(feed.version)?.includes('jsonfeed') || stringOf(feed.title))) {
    throw new Unreadable('The document is JSON, but not a JSON Feed.');
  }
  if (feed.items.length > MAX_ITEMS) throw tooMany(MAX_ITEMS, 'items');
  const author = authorOf(feed);
  return {
    rawItems: feed.items.map((item) => JSON.stringify(item)),
    parse: (rawItems) =>
      Promise.resolve({
        title: oneLine(stringOf(feed.title) ?? ''),
        siteUrl: webUrl(stringOf(feed.home_page_url), url),
        details: {
          description: descriptionFrom(oneLine(stringOf(feed.description) ?? '')),
          language: languageFrom(stringOf(feed.language)),
          iconUrl: webUrl(stringOf(feed.favicon), url) ?? webUrl(stringOf(feed.icon), url),
        },
        newFeedUrl: null,
        hubLinks: { hub: webUrl(hubOf(feed), url), self: webUrl(stringOf(feed.feed_url), url) },
        ttlMinutes: null,
        items: rawItems.map((raw) => readItem(objectOf(JSON.parse(raw)), url, author)),
      }),
  };
}

function hubOf({ hubs }: Json): string | null | undefined {
  const all = Array.isArray(hubs) ? hubs.map(objectOf) : [];
  return stringOf(all.find(({ type }) => /^(?:websub|pubsubhubbub)$/i.test(stringOf(type) ?? ''))?.url);
}

function readItem(item: Json, base: string, feedAuthor: string | null): Item {
  const guid = stringOf(item.id)?.trim() ?? null;
  const url =
    absoluteUrl(stringOf(item.url), base) ??
    absoluteUrl(stringOf(item.external_url), base) ??
    (guid?.match(/^https?:\/\//) ? absoluteUrl(guid, base) : null);
  const html = stringOf(item.content_html);
  const body = html ?? stringOf(item.content_text) ?? stringOf(item.summary) ?? '';
  const start = body.slice(0, MAX_BODY_LENGTH);
  return {
    guid,
    title: oneLine(stringOf(item.title) ?? ''),
    url,
    author: authorOf(item) ?? feedAuthor,
    html: html === null ? textToHtml(start) : start,
    isCut: start.length < body.length,
    base: url ?? base,
    date: parseDate(stringOf(item.date_published) ?? '') ?? parseDate(stringOf(item.date_modified) ?? ''),
    enclosures: enclosuresFrom(
      objectsOf(item.attachments).map((file) => ({
        url: stringOf(file.url),
        type: stringOf(file.mime_type),
        length: stringOf(file.size_in_bytes),
        duration: stringOf(file.duration_in_seconds),
        base,
      })),
    ),
    tags: tagsFrom([item.tags].flat().flatMap((tag) => stringOf(tag) ?? [])),
    commentsUrl: null,
    imageUrl: webUrl(stringOf(item.image), base) ?? webUrl(stringOf(item.banner_image), base),
  };
}

function authorOf({ authors, author }: Json): string | null {
  const names = [authors ?? author].flat().map((person) => stringOf(person) ?? stringOf(objectOf(person).name));
  return byline(names);
}

function parse(text: string): unknown {
  const json = firstValue(text).trimStart();
  try {
    // JSON forbids the raw line breaks and tabs that publishers' templates leave in strings.
    return JSON.parse(json.replace(/[\0-\x1f]+/g, ' '));
  } catch {
    throw new Unreadable('The document looks like JSON, but is not valid JSON.');
  }
}

/** The text up to the end of its first value, checked against the limits before anything is built from it. */
function firstValue(text: string): string {
  let depth = 0;
  let nodes = 0;
  let inString = false;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') inString = !inString;
    else if (inString) at += character === '\\' ? 1 : 0;
    else if (character === '}' || character === ']') {
      if (--depth === 0) return text.slice(0, at + 1);
    } else if (character === '{' || character === '[' || character === ',') {
      if (character !== ',' && ++depth > MAX_DEPTH) throw tooDeep();
      if (++nodes > MAX_NODES) throw tooMany(MAX_NODES, 'values');
    }
  }
  throw cutOff();
}

function stringOf(value: unknown): string | null {
  if (typeof value === 'number') return String(value);
  return typeof value === 'string' && value.trim() !== '' ? value : null;
}

function objectOf(value: unknown): Json {
  return typeof value === 'object' && value !== null ? value : {};
}

function objectsOf(value: unknown): Json[] {
  return Array.isArray(value) ? value.map(objectOf) : [];
}
