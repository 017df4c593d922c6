import { Feedlog, type User } from '../support/feedlog.js';
import { Publisher } from '../support/publisher.js';
import { readerApp } from '../support/clients/reader-app.js';

const feedlog = Feedlog.forTests();
const publisher = Publisher.forTests();

const day = (number: number, guid = String(number)) => ({ guid, date: new Date(Date.UTC(2020, 0, number)) });
const titles = async (user: User, path: string) => (await user.list(path)).map(({ title }) => title).join(' ');

async function subscribed(items: Parameters<Publisher['feed']>[0], user?: User) {
  user ??= await feedlog.user();
  const feed = publisher.feed(items);
  const { id } = await user.ok('POST', '/source', { url: feed.url });
  const publish = (later: typeof items) => (feed.publish(later), user.ok('POST', `/source/${id}/refresh`));
  return { user, id, publish };
}

it('lists late entries by their dates, in both orders, with every filter, in a search and across feeds', async () => {
  const { user, id, publish } = await subscribed([day(20), day(10)]);
  await subscribed([day(12)], user);
  await publish([25, 20, 15, 10, 2].map((number) => day(number)));
  expect(await titles(user, `/feed/${id}?limit=2`)).toBe('25 20 15 10 2');
  for (const filter of ['', '&is_read=false', '&is_starred=false', '&q=text']) {
    expect(await titles(user, `/userfeeds?limit=2${filter}`)).toBe('25 20 15 12 10 2');
    expect(await titles(user, `/userfeeds?limit=2&order=oldest${filter}`)).toBe('2 10 12 15 20 25');
  }
});

it('still gives a late entry to those who sync, and leaves it out of an earlier `asOf`', async () => {
  const { user, publish } = await subscribed([day(20), day(10)]);
  const [{ asOf }, { cursor }] = [await user.ok('GET', '/userfeeds'), await user.ok('GET', '/changes')];
  await publish([day(20), day(10), day(2)]);
  expect((await user.ok('GET', `/changes?cursor=${cursor}`)).entries).toMatchObject([{ title: '2' }]);
  const { items } = await (await readerApp(feedlog, user)).stream('');
  expect(items.map(({ title }) => title)).toEqual(['2', '20', '10']);
  await user.ok('POST', '/userfeeds/read', { asOf });
  expect(await titles(user, '/userfeeds?is_read=false')).toBe('2');
});

it('keeps an undated entry by its neighbours, and puts a new one at the top', async () => {
  const { user, publish } = await subscribed([day(20), day(10)]);
  await subscribed([day(30)], user);
  await publish([{ guid: 'new' }, day(20), { guid: 'between' }, day(10), day(2)]);
  expect(await titles(user, '/userfeeds')).toBe('new 30 20 between 10 2');
});

it('caps a future date at the discovery, and moves an entry whose date is corrected', async () => {
  const { user, publish } = await subscribed([day(40_000, 'future'), day(20), day(10)]);
  await subscribed([{ guid: 'later' }], user);
  expect(await titles(user, '/userfeeds')).toBe('later future 20 10');
  await publish([day(20), day(15, 'future'), day(10)]);
  expect(await titles(user, '/userfeeds')).toBe('later 20 future 10');
});
