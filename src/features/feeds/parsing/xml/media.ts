import { enclosuresFrom, seconds, webUrl, type WrittenEnclosure } from '../fields.js';
import { type Field, textOf, type XmlElement } from './element.js';
import { imageTypeOf } from '../image-types.js';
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

/** The picture that stands for an item: one that is named as such, or else the first among its files. */
export function imageOf(item: XmlElement, enclosures: Enclosure[], base: string): string | null {
  const address = (picture: XmlElement): string | null => pictureUrl(picture, base);
  const file = mediaFiles(item).find(({ attributes }) => attributes.medium === 'image');
  return (
    item.first(['media:thumbnail', 'itunes:image', 'image'], address) ??
    fromMedia(item, 'media:thumbnail', address) ??
    (file && address(file)) ??
    webUrl(enclosures.find(({ type, url }) => type?.startsWith('image/') ?? imageTypeOf(url))?.url, base)
  );
}

export function pictureUrl(picture: XmlElement, base: string): string | null {
  const written = asWritten(picture, base);
  return webUrl(picture.first(['url'], textOf) ?? written.url, written.base);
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
