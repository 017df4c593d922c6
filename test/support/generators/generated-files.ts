// The files that routes take as their body. Every address in them is on the publisher, or cannot be fetched.
import fc, { type Arbitrary } from 'fast-check';
import { starredItems } from '../imports.js';
import { opml, outline, rss } from '../publisher.js';
import { oddInside, oddText } from './generated-input.js';

/** Each is refused for having no host or no web scheme. */
export const refusedAddress = fc.constantFrom('', ' ', '/', 'http://', 'http://[', 'ftp://127.0.0.1/', 'javascript:1');

const escaped = oddText.map((text) => text.replace(/["&<]/g, (mark) => `&#${mark.charCodeAt(0)};`));
const cutShort = (file: string) => fc.nat(file.length).map((length) => file.slice(0, length));

export function oddOpml(origin: string): Arbitrary<string> {
  const address = fc.oneof(
    escaped.map((rest) => `${origin}/${rest}`),
    refusedAddress,
  );
  const folder = fc.tuple(escaped, address).map(([text, url]) => `<outline text="${text}">${outline(url)}</outline>`);
  return fc.oneof(fc.array(folder, { maxLength: 3 }).map(opml), oddText);
}

export function oddFeed(): Arbitrary<string> {
  const item = fc.record({ guid: escaped, title: oddText, content: oddText, date: fc.date({ noInvalidDate: false }) });
  const feed = fc.tuple(fc.array(item, { maxLength: 3 }), oddText).map(([items, title]) => rss(items, title));
  return fc.oneof({ weight: 4, arbitrary: feed }, feed.chain(cutShort), oddText);
}

/** Google Reader's JSON, with every field that an import reads. */
export function fullStarredItems(feedUrl: string) {
  const link = { href: `${feedUrl}/story`, type: 'audio/mpeg', length: '1' };
  return starredItems([
    {
      guid: 'story',
      title: 'A story',
      author: 'An author',
      published: 1_600_000_000,
      crawlTimeMsec: '1600000000000',
      canonical: [link],
      enclosure: [link],
      content: { content: '<p>Its text' },
      categories: ['user/-/label/Kept', 'user/-/state/com.google/read'],
      annotations: [{ content: 'A note' }],
      origin: { streamId: `feed/${feedUrl}`, title: 'A feed' },
    },
  ]);
}

/** One of the JSON files, with one odd value in it. */
export function oddJsonFile(files: string[]): Arbitrary<string> {
  return fc.oneof(...files.map((file) => oddInside(JSON.parse(file)).map((value) => JSON.stringify(value))));
}
