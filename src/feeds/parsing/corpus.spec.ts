import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { brotliDecompressSync, unzipSync } from 'node:zlib';
import { DigestedFeed } from '../../../test/support/digested-feed.js';
import { readOpml } from '../opml/read-opml.js';

interface Expected {
  title?: string;
  count?: number;
  entries?: { title?: string; link?: string; published?: string | null }[];
  categories?: Record<string, number>;
}

interface Case {
  name: string;
  polls: { status?: number; headers?: Record<string, string>; body?: string; bodyBase64?: string }[];
  expect: { count: number; entries?: Partial<Record<string, string>>[] };
}

const ORIGIN = 'http://feeds.test';
const folder = resolve(process.env.CORPUS_DIR ?? '../shared', 'feeds');
const read = (...path: string[]) => readFileSync(join(folder, ...path));
const expectedIn = (set: string) => Object.entries<Expected>(JSON.parse(read(set, 'expected.json').toString()));

if (!existsSync(folder)) it.skip(`reads the public corpus: skipped, as ${folder} is absent (set CORPUS_DIR)`, () => {});
else {
  it.each(expectedIn('real'))(
    'reads %s, and finds nothing new in it again',
    async (file, { title, count, entries = [] }) => {
      const feed = new DigestedFeed(`${ORIGIN}/${file}`);
      expect(await feed.poll(read('real', file))).toMatchObject({ kind: 'feed', ...(title && { title }) });
      if (count !== undefined) expect(feed.entries).toHaveLength(count);
      for (const { link, published, ...rest } of entries) {
        const url = link && { url: new URL(link).href };
        const date = published !== undefined && { publishedAt: published && new Date(published).toISOString() };
        expect(feed.entries).toContainEqual(expect.objectContaining({ ...rest, ...url, ...date }));
      }
      // Respacing the items makes them go through matching, and not be known by their bytes.
      const respaced = read('real', file)
        .toString('latin1')
        .replace(/<\/(?:item|entry)>/g, ' $&');
      expect(await feed.poll(Buffer.from(respaced, 'latin1'))).toMatchObject({ discovered: [], revised: [] });
    },
  );

  it.each(expectedIn('opml'))('reads %s', (file, { count, categories }) => {
    const list = readOpml(read('opml', file));
    if ('unreadable' in list) throw new Error(list.unreadable);
    const sizes: Record<string, number> = {};
    for (const { category } of list.feeds) if (category) sizes[category] = (sizes[category] ?? 0) + 1;
    expect({ count: new Set(list.feeds.map(({ url }) => url)).size, categories: sizes }).toEqual({ count, categories });
  });

  const cases: Case[] = JSON.parse(read('cases.json').toString().replaceAll('{{base}}', ORIGIN));
  it.each(cases)('passes the case $name', async ({ polls, expect: { count, entries = [] } }) => {
    const feed = new DigestedFeed(`${ORIGIN}/feed`);
    for (const { status = 200, headers = {}, body, bodyBase64 = '' } of polls) {
      const sent = body ?? Buffer.from(bodyBase64, 'base64');
      const encoding = headers['Content-Encoding'];
      const unpack = encoding === 'br' ? brotliDecompressSync : unzipSync;
      if (status === 200) await feed.poll(encoding ? unpack(sent) : sent, headers['Content-Type']);
    }
    expect(feed.entries).toHaveLength(count);
    for (const { contentIncludes = '', contentExcludes, ...fields } of entries) {
      const matching = feed.entries.filter(
        ({ content }) => content.includes(contentIncludes) && !(contentExcludes && content.includes(contentExcludes)),
      );
      expect(matching).toContainEqual(expect.objectContaining(fields));
    }
  });
}
