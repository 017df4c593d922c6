import { corpusDir, corpusHas, readCorpus } from '../support/corpus.js';
import { Feedlog, type User } from '../support/feedlog.js';
import { Publisher } from '../support/publisher.js';

interface Expected {
  title?: string;
  count?: number;
  entries?: { title?: string; link?: string; published?: string | null }[];
  categories?: Record<string, number>;
}

interface Case {
  name: string;
  polls: { status?: number; headers?: Record<string, string>; body?: string; bodyBase64?: string }[];
  expect: { count: number; entries?: Partial<Record<string, string>>[]; requestHeaders?: Record<string, string> };
}

/** The corpus expects these tracking parameters, which Feedlog removes. */
const TRACKING = /\?(?:wt_mc=|source=rss)[^&#]*$/;

const read = (path: string) => readCorpus(`feeds/${path}`);
const expectedIn = (set: string) => Object.entries<Expected>(JSON.parse(read(`${set}/expected.json`).toString()));

if (!corpusHas('feeds'))
  it.skip(`reads the public feeds: skipped, as ${corpusDir} has none (set CORPUS_DIR)`, () => {});
else {
  const feedlog = Feedlog.forTests();
  const publisher = Publisher.forTests();
  let user: User;
  beforeAll(async () => void (user = await feedlog.user()));

  it.each(expectedIn('real'))('reads %s, and finds nothing new in it again [slow]', async (file, expected) => {
    const page = publisher.page(read(`real/${file}`), `/${file}`);
    const source = await user.ok('POST', '/source', { url: page.url });
    const entries = await user.list(`/feed/${source.id}?limit=1000`);
    expect({ title: source.name, count: entries.length }).toMatchObject({
      title: expected.title ?? expect.any(String),
      count: expected.count ?? expect.any(Number),
    });
    for (const { link, published, ...rest } of expected.entries ?? []) {
      const url = link && {
        url: new URL(link.replace('http://feeds.test', publisher.origin).replace(TRACKING, '')).href,
      };
      const date = published !== undefined && { publishedAt: published && new Date(published).toISOString() };
      expect(entries).toContainEqual(expect.objectContaining({ ...rest, ...url, ...date }));
    }

    // Respacing the items makes them go through matching, and not be known by their bytes.
    const text = read(`real/${file}`).toString('latin1');
    page.body = Buffer.from(text.replace(/<\/(?:item|entry)>/g, ' $&'), 'latin1');
    expect(await user.ok('POST', `/source/${source.id}/refresh`)).toEqual({ outcome: 'unchanged', discovered: 0 });
  });

  it.each(expectedIn('opml'))('imports %s', async (file, { count, categories }) => {
    const importer = await feedlog.user();
    const onLoopback = read(`opml/${file}`)
      .toString()
      .replace(/(xmlUrl\s*=\s*["'])\s*(?:[a-z]+:\/\/)?/gi, `$1${publisher.origin}/listed/`);
    expect(await importer.ok('POST', '/opml', onLoopback)).toMatchObject({ added: count });
    const sizes: Record<string, number> = {};
    for (const { id, name } of await importer.list('/categories')) {
      const { length } = await importer.list(`/sources/${id}`);
      if (length > 0) sizes[name] = length;
    }
    expect(sizes).toEqual(categories);
  });

  it.each<Case>(JSON.parse(read('cases.json').toString()))('passes the case $name', async (unplaced) => {
    const { polls, expect: wanted }: Case = JSON.parse(
      JSON.stringify(unplaced).replaceAll('{{base}}', publisher.origin),
    );
    const page = publisher.page('');
    page.handler = (_request, response) => {
      const { status = 200, headers, body, bodyBase64 = '' } = polls[page.requests.length - 1]!;
      response.writeHead(status, headers).end(body ?? Buffer.from(bodyBase64, 'base64'));
    };
    const source = await user.ok('POST', '/source', { url: page.url });
    while (page.requests.length < polls.length) await user.ok('POST', `/source/${source.id}/refresh`);

    const entries = await user.list(`/feed/${source.id}`);
    expect(entries).toHaveLength(wanted.count);
    expect(page.requests.at(-1)).toMatchObject(wanted.requestHeaders ?? {});
    for (const { contentIncludes = '', contentExcludes, ...fields } of wanted.entries ?? []) {
      const matching = entries.filter(
        ({ content }) => content.includes(contentIncludes) && !(contentExcludes && content.includes(contentExcludes)),
      );
      expect(matching).toContainEqual(expect.objectContaining(fields));
    }
  });
}
