import { Clock } from '../support/faults/clock.js';
import { Feedlog } from '../support/feedlog.js';
import { Publisher } from '../support/publisher.js';
import { readerApp } from '../support/clients/reader-app.js';
import { until } from '../support/until.js';

const DAY = 86_400_000;

const clock = new Clock();
const feedlog = Feedlog.forTests({ ...clock.settings, REFRESH_COOLDOWN_SECONDS: '60' });
const publisher = Publisher.forTests();

const undated = (...guids: string[]) => guids.map((guid) => ({ guid }));

/** A feed that brought the entry `during` while the clock was ten days ahead. */
async function afterJump() {
  const [user, feed] = [await feedlog.user(), publisher.feed(undated('before'))];
  const source = `/source/${(await user.ok('POST', '/source', { url: feed.url })).id}`;
  feed.publish(undated('during', 'before'), 'Renamed');
  clock.advance(10 * DAY);
  await user.ok('POST', `${source}/refresh`);
  await user.ok('PUT', `/userfeed/${(await user.list('/userfeeds')).at(-1).id}`, { is_read: true });
  clock.advance(-10 * DAY);
  return { user, feed, source };
}

it('polls again by itself once the clock is set back', async () => {
  const { user, source } = await afterJump();
  await until(async () => Date.parse((await user.ok('GET', source)).nextFetchAt) < clock.now() + DAY, 15_000);
});

it('refreshes at once, and leaves no entry, arrival or replay in the future', async () => {
  const { user, feed, source } = await afterJump();
  feed.publish(undated('after', 'during', 'before'), 'Renamed');
  await user.ok('POST', `${source}/refresh`);
  await user.ok('PUT', source, { name: 'Mine' });
  const at = new Date(clock.now()).toISOString();
  expect(await user.ok('GET', `${source}?at=${at}`)).toMatchObject({ name: 'Mine', unread: 2 });

  await user.ok('POST', '/source', { url: publisher.feed(undated('latest')).url });
  const newestFirst = ['latest', 'after', 'during', 'before'];
  expect((await user.list('/userfeeds')).map(({ title }) => title)).toEqual(newestFirst);
  const { items } = await (await readerApp(feedlog, user)).stream('');
  expect(items.map(({ title }) => title)).toEqual(newestFirst);
});

it('does not date the arrivals of a source that was added during the jump in the future', async () => {
  const user = await feedlog.user();
  clock.advance(10 * DAY);
  const { id } = await user.ok('POST', '/source', { url: publisher.feed(undated('during')).url });
  clock.advance(-10 * DAY);
  await user.ok('POST', `/source/${id}/refresh`);
  const { items } = await (await readerApp(feedlog, user)).stream('');
  expect(Number(items[0]!.crawlTimeMsec)).toBeLessThanOrEqual(clock.now());
});

it('lists a page that was saved during the jump below the pages and entries that came after it', async () => {
  const user = await feedlog.user();
  const save = (title: string) => user.ok('POST', '/userfeeds', { url: publisher.page('Text').url, title });
  clock.advance(10 * DAY);
  await save('during');
  clock.advance(-10 * DAY);
  await save('after');
  await user.ok('POST', '/source', { url: publisher.feed(undated('latest')).url });
  await user.ok('PUT', `/userfeed/${(await user.list('/userfeeds'))[0].id}`, { is_bookmarked: true });
  const listed = await user.list('/userfeeds?is_bookmarked=true');
  expect(listed.map(({ title }) => title)).toEqual(['latest', 'after', 'during']);
});
