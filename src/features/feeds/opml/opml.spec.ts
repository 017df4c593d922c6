import fc from 'fast-check';
import { readOpml } from './read-opml.js';
import { writeOpml } from './write-opml.js';

const opml = (body: string) => `<?xml version="1.0"?>\n<opml version="2.0">\n<body>\n${body}\n</body>\n</opml>\n`;
const read = (text: string) => readOpml(Buffer.from(text));

it('cuts names to the length of one that is typed, between characters', () => {
  const [long, cut] = [`a${'🌱'.repeat(5000)}`, `a${'🌱'.repeat(249)}`];
  expect(read(opml(`<outline text="${long}"><outline text="${long}" xmlUrl="a.test"/></outline>`))).toEqual({
    feeds: [{ url: 'a.test', name: cut, category: cut }],
    categories: [cut],
    skipped: [],
  });
});

it('puts a feed in its innermost folder, and keeps empty folders', () => {
  const body = `<outline text="All"><outline title="Plants" type="rss"><outline text="Figs" xmlUrl="https://a.test/"/>
    <outline text="Trees"><OUTLINE TITLE='R&D &eacute;' XMLURL=" feed://b.test/?a=1&copy=2 "/></outline>
    <outline type="atom" url="https://c.test/"></outline></outline></outline>
    <outline text="Empty"/><!-- <outline xmlUrl="https://old.test/"/> --><outline xmlurl="d.test"/>`;
  expect(read(opml(body))).toEqual({
    feeds: [
      { url: 'https://a.test/', name: 'Figs', category: 'Plants' },
      { url: 'feed://b.test/?a=1&copy=2', name: 'R&D é', category: 'Trees' },
      { url: 'https://c.test/', name: null, category: 'Plants' },
      { url: 'd.test', name: null, category: null },
    ],
    categories: ['Plants', 'Trees', 'Empty'],
    skipped: [],
  });
});

it('reports bad rows without their passwords, and keeps the rest', () => {
  const body = `<outline xmlUrl="ftp://ada:secret@a.test/"/><outline text="Lost" type="rss" xmlUrl=""/>
    <outline text="Page" htmlUrl="https://b.test/"/><outline text="a <b>" xmlUrl="https://c.test/"/>`;
  expect(read(opml(body))).toEqual({
    feeds: [{ url: 'https://c.test/', name: 'a <b>', category: null }],
    categories: [],
    skipped: [
      { url: 'ftp://a.test/', reason: expect.stringMatching(/http or https/) },
      { url: 'Lost', reason: expect.stringMatching(/no feed address/) },
      { url: 'https://b.test/', reason: expect.stringMatching(/no feed address/) },
    ],
  });
});

it('reads a file the same however an editor saved it', () => {
  const text = opml('<outline text="Café\nnews" xmlUrl="https://a.test/"/>');
  const windows = `\ufeff${text.replaceAll('\n', '\r\n')}`;
  for (const bytes of [Buffer.from(windows), Buffer.from(windows, 'utf16le'), Buffer.from(text, 'latin1')]) {
    expect(readOpml(bytes)).toMatchObject({ feeds: [{ name: 'Café news' }] });
  }
});

it.each([
  ['nothing', '', /empty/],
  ['a feed', '<rss></rss>', /not OPML/],
  ['half a file', opml('<outline xmlUrl="https://a.test/"/>').slice(0, -12), /cut off/],
  ['deep nesting', opml('<outline text="a">'.repeat(5000)), /nested/],
  ['too many rows', opml('<outline/>'.repeat(100_001)), /100,000 outlines/],
  ['an entity bomb', `<!DOCTYPE opml [<!ENTITY e "&e;&e;">]>${opml('<outline text="&e;"/>')}`, /entit/],
])('names the cause when given %s', (_, text, cause) => {
  expect(read(text)).toEqual({ unreadable: expect.stringMatching(cause) });
});

it('loses nothing on a round trip', () => {
  const unit = fc.constantFrom(...'a é 🌱 & &amp; < > " \' / , = ]]> xmlUrl='.split(' '), ' ', '\t', '\n');
  const name = fc.string({ unit, minLength: 1 }).filter((text) => text === text.trim());
  const lists = fc.uniqueArray(name, { minLength: 1 }).chain((categories) => {
    const feed = fc.record({
      url: fc.webUrl({ withQueryParameters: true }),
      name: fc.option(name),
      category: fc.constantFrom(null, ...categories),
    });
    return fc.record({ categories: fc.constant(categories), feeds: fc.array(feed) });
  });
  fc.assert(
    fc.property(lists, ({ feeds, categories }) => {
      const written = writeOpml({ categories, feeds: feeds.map((feed) => ({ ...feed, siteUrl: 'https://a.test/' })) });
      const grouped = [...categories, null].flatMap((category) => feeds.filter((feed) => feed.category === category));
      expect(read(written)).toEqual({ feeds: grouped, categories, skipped: [] });
    }),
    { seed: 6, numRuns: 200 },
  );
});

it('reads its own attributes under any prefix, and keeps a name that was edited in the file', () => {
  const feed = { url: 'https://a.test/', name: 'Figs', category: null, siteUrl: null };
  const written = writeOpml({ categories: [], feeds: [{ ...feed, followsTitle: true, stages: ['a', 'b'] }] });
  expect(read(written.replace(/(?<=xmlns:| )feedlog/g, 'ns0'))).toMatchObject({
    feeds: [{ name: null, stages: ['a', 'b'] }],
  });
  expect(read(written.replace('text="Figs"', 'text="Mine"'))).toMatchObject({ feeds: [{ name: 'Mine' }] });
});

describe('categories', () => {
  const row = (host: string, category = '') => `<outline xmlUrl="https://${host}.test/" category="${category}"/>`;
  const folder = (name: string, ...rows: string[]) => `<outline text="${name}">${rows.join('')}</outline>`;
  const filed = (...outlines: string[]) => {
    const list = read(opml(outlines.join('')));
    if ('unreadable' in list) throw new Error(list.unreadable);
    const firstRows = list.feeds.toReversed().map(({ url, category }) => [/(\w+)\.test/.exec(url)![1], category]);
    return [Object.fromEntries(firstRows), list.categories];
  };

  it.each([
    ['Herbs', 'Herbs'],
    ['/Herbs', 'Herbs'],
    ['/Plants/Herbs/', 'Herbs'],
    ['daily, /Plants/Herbs,/Food', 'Herbs'],
    [',Herbs &amp; spices,daily', 'Herbs & spices'],
    ['/', null],
  ])('come from the attribute category="%s"', (written, category) => {
    expect(filed(row('a', written))).toEqual([{ a: category }, category ? [category] : []]);
  });

  it('come from a folder before the attribute, unless the folder is a catch-all', () => {
    expect(filed(folder('Trees', row('a', 'daily')))).toEqual([{ a: 'Trees' }, ['Trees']]);
    expect(filed(folder('All', row('a', 'Trees')))).toEqual([{ a: 'Trees' }, ['Trees']]);
  });

  it('survive a second row for the feed, loose or in a catch-all, before or after', () => {
    const folders = [folder('Trees', row('a')), folder('Herbs', '<outline xmlUrl="feed://B.test"/>')];
    for (const other of [row('a') + row('b'), folder('All feeds', row('a'), row('b'))]) {
      expect(filed(other, ...folders)).toEqual([{ a: 'Trees', B: 'Herbs', b: 'Herbs' }, ['Trees', 'Herbs']]);
      expect(filed(...folders, other)).toEqual([{ a: 'Trees', B: 'Herbs', b: 'Herbs' }, ['Trees', 'Herbs']]);
    }
    expect(filed(folder('Alle', row('a'), row('c')), folders[0]!)[0]).toEqual({ a: 'Trees', c: 'Alle' });
  });

  it('are all made when a feed is in two, and the feed goes to the first', () => {
    expect(filed(folder('Trees', row('a')), folder('Fruit', row('a')))).toEqual([{ a: 'Trees' }, ['Trees', 'Fruit']]);
  });
});
