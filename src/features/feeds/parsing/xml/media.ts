import { enclosuresFrom, seconds, type WrittenEnclosure } from '../fields.js';
import type { Field, XmlElement } from './element.js';
import { baseOf, relOf } from './links.js';
import type { Enclosure } from '../feed-document.js';

/** Reads a Media RSS field from an item's groups or files. */
export function fromMedia<T>(item: XmlElement, name: Field, read: (field: XmlElement) => T | null): T | null {
  for (const parent of [...item.children('media:group'), ...mediaFiles(item)]) {
    const value = parent.first([name], read);
    if (value !== null) return value;
  }
  return null;
}

/** An item's files or, if it has none, its thumbnail. */
export function enclosuresOf(item: XmlElement, base: string): Enclosure[] {
  const files = [
    ...item.children('enclosure'),
    ...item.children('enc:enclosure'),
    ...item.children('link').filter((link) => relOf(link) === 'enclosure'),
    ...item.children('content').filter(({ attributes }) => attributes.src !== undefined),
    // YouTube still names a Flash player here, which nothing can play.
    ...mediaFiles(item).filter(({ attributes }) => attributes.type !== 'application/x-shockwave-flash'),
  ];
  if (files.length === 0) {
    const thumbnail = item.children('media:thumbnail')[0] ?? fromMedia(item, 'media:thumbnail', (field) => field);
    return thumbnail ? enclosuresFrom([asWritten(thumbnail, base)]) : [];
  }
  const enclosures = enclosuresFrom(files.map((file) => asWritten(file, base)));
  const episode = enclosures.find(({ type }) => !type?.startsWith('image/'));
  if (episode) episode.duration ??= item.first(['itunes:duration'], ({ text }) => seconds(text));
  return enclosures;
}

function mediaFiles(item: XmlElement): XmlElement[] {
  return [item, ...item.children('media:group')].flatMap((parent) => parent.children('media:content'));
}

function asWritten(file: XmlElement, base: string): WrittenEnclosure {
  const { url, href, src, type, length, filesize, duration } = file.attributes;
  return {
    url: url ?? href ?? src ?? file.attributes['rdf:resource'] ?? file.text,
    type: type ?? file.attributes['enc:type'],
    length: length ?? filesize ?? file.attributes['enc:length'],
    duration,
    base: baseOf(file, base),
  };
}
