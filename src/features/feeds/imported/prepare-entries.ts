import { toEntry } from '../diff/entry.js';
import type { EntryVersion } from '../diff/feed-diff.js';
import { identify } from '../identity/fingerprint.js';
import { hashOf } from '../identity/identity.js';
import type { Item } from '../parsing/feed-document.js';
import { absoluteUrl, enclosuresFrom, oneLine, tagsFrom, webUrl } from '../parsing/fields.js';
import { checkTagCount, MAX_BODY_LENGTH, Unreadable } from '../parsing/limits.js';
import type { ImportedEntry } from './imported.contract.js';

/** Cleans entries as a poll does a feed's items. Null stands for one that is past a limit. */
export function prepareEntries(entries: ImportedEntry[]): (EntryVersion | null)[] {
  return entries.map((entry) => {
    try {
      const item = itemOf(entry);
      checkTagCount(item.html);
      return toEntry(item, identify(item, hashOf(entry.key)));
    } catch (error) {
      if (error instanceof Unreadable) return null;
      throw error;
    }
  });
}

function itemOf(entry: ImportedEntry): Item {
  const url = absoluteUrl(entry.url, entry.feed ?? 'about:blank');
  const base = url ?? entry.feed ?? 'about:blank';
  return {
    guid: entry.guid,
    title: oneLine(entry.title ?? ''),
    url,
    author: oneLine(entry.author ?? ''),
    html: entry.html.slice(0, MAX_BODY_LENGTH),
    isCut: entry.html.length > MAX_BODY_LENGTH,
    base,
    date: entry.date,
    enclosures: enclosuresFrom(entry.enclosures.map((file) => ({ ...file, base }))),
    tags: tagsFrom(entry.tags),
    commentsUrl: webUrl(entry.commentsUrl, base),
    imageUrl: webUrl(entry.imageUrl, base),
  };
}
