import type { EntryKey } from '../../reading/importing/importing.contract.js';
import { matchEntries } from './match-entries.js';

const entry = (fields: Partial<EntryKey>): EntryKey => ({ guid: null, url: null, title: null, date: null, ...fields });

/** For each of `theirs`, the index of its match among `ours`. */
function matched(theirs: Partial<EntryKey>[], ours: Partial<EntryKey>[]): (number | null)[] {
  const [left, right] = [theirs.map(entry), ours.map(entry)];
  const matches = matchEntries(left, right);
  return left.map((each) => (matches.has(each) ? right.indexOf(matches.get(each)!) : null));
}

const [A, B, FRONT] = ['https://example.org/a', 'https://example.org/b', 'https://example.org/'];

it('matches by guid, though the link and the title have changed', () => {
  expect(matched([{ guid: '1', url: A, title: 'Old' }], [{ url: A }, { guid: '1', url: B, title: 'New' }])).toEqual([
    1,
  ]);
});

it('overlooks how each reader cleans links and titles', () => {
  const theirs = { url: 'http://example.org/a/', title: 'It’s  here', date: 5400 };
  expect(matched([theirs], [{ url: B }, { url: `${A}/?utm_source=feed`, title: "It's here", date: 5000 }])).toEqual([
    1,
  ]);
});

it('tells entries with one link or one title apart by their dates', () => {
  const weekly = (date: number): Partial<EntryKey> => ({ url: FRONT, title: 'Weekly update', date });
  expect(matched([weekly(1000), weekly(2000), weekly(3000)], [weekly(3000), weekly(2000)])).toEqual([null, 1, 0]);
});

it('tells them apart when the other reader took their time zone differently, unless that leaves a choice', () => {
  const at = (hours: number): Partial<EntryKey> => ({ url: FRONT, title: 'Episode', date: hours * 3_600_000 });
  expect(matched([at(100), at(300), at(500)], [at(305), at(105), at(524)])).toEqual([1, 0, null]);
  expect(matched([at(100)], [at(101), at(102)])).toEqual([null]);
});

it("does not take a site's front page, or a link with another guid, for an entry's identity", () => {
  expect(matched([{ url: FRONT, title: 'Old', date: 1000 }], [{ url: FRONT, title: 'New', date: 2000 }])).toEqual([
    null,
  ]);
  expect(matched([{ url: A, guid: '1', date: 1000 }], [{ url: A, guid: '2', date: 2000 }])).toEqual([null]);
});

it('matches an undated entry, which the other reader dated on arrival', () => {
  expect(matched([{ url: A, title: 'One', date: 9000 }], [{ url: A, title: 'One' }])).toEqual([0]);
});
