// The scenarios that every product runs, in this order, on one database.
import assert from 'node:assert/strict';
import type { User } from '../api.js';
import { ENTRIES } from '../origin/generator.js';
import { opml } from '../origin/origin.js';
import { mentions, numbersOf, type Race } from './race.js';

/** New entries in each feed at a re-poll. */
export const NEW = 2;

export async function coreScenarios(race: Race) {
  await coldIngest(race);
  if (race.wants('b')) await repollUnchanged(race);
  if (race.wants('c')) await repollChanged(race);
  if (race.wants('d')) await fanOut(race);
  if (race.wants('e')) await reads(race);
  if (race.wants('f')) await marks(race);
}

async function coldIngest(race: Race) {
  const { driver, meter, reader, feeds } = race;
  race.entries = feeds.length * ENTRIES;
  await meter.measure('a cold ingest', async (start) => {
    await driver.importFeeds(reader, opml(feeds));
    await race.allPolled();
    await race.unreadIs(reader, race.entries, start);
    await driver.caughtUp?.();
    return { entries: race.entries };
  });
  await race.settle('a');
  meter.recordDisk('  disk after a');
}

async function repollUnchanged(race: Race) {
  const { origin200 } = await race.meter.measure('b re-poll, 304', async () => {
    await race.driver.refreshAll(race.reader);
    await race.allPolled();
    return {};
  });
  assert.equal(origin200, 0, 'Unchanged feeds were fetched in full');
  await race.settle('b');
}

async function repollChanged(race: Race) {
  const { driver, meter, reader, feeds } = race;
  await race.origin.ask('publish', NEW);
  race.entries += feeds.length * NEW;
  await meter.measure('c re-poll, 2 new', async (start) => {
    await driver.refreshAll(reader);
    await race.allPolled();
    await race.unreadIs(reader, race.entries, start);
    await driver.caughtUp?.();
    return { entries: feeds.length * NEW };
  });
  await race.settle('c');
}

async function fanOut(race: Race) {
  const { driver, meter, feeds, options } = race;
  const shared = feeds.slice(0, Math.round(feeds.length / 10));
  const users: User[] = [];
  for (let i = 0; i < options.users; i++) users.push(await driver.createUser(`fan${i}`));
  await meter.measure('d fan-out', async (start) => {
    await Promise.all(users.map((user) => driver.importFeeds(user, opml(shared))));
    // At least the feeds' present entries: a product that shares feeds may also show the ones that dropped out.
    for (const user of users)
      await race.until('fan-out', async () => (await driver.unreadTotal(user)) >= shared.length * ENTRIES, start);
    await driver.caughtUp?.();
    return { subscriptions: users.length * shared.length };
  });
  await race.settle('d');
}

async function reads(race: Race) {
  const { requests } = race.driver;
  const feeds = (await race.driver.feedIds(race.reader)).map(requests.feed);
  const words = race.corpus.searchWords;

  await race.measureReads('e counters', [requests.counters()]);

  const oldestAllowed = race.wants('c') ? ENTRIES : 0;
  await race.checkList(
    'unread',
    requests.unread(),
    (list) => list.length === 50 && list.every((entry) => numbersOf(entry).entry >= oldestAllowed),
  );
  await race.measureReads('e unread', [requests.unread()]);

  await race.checkList('feed', feeds[0]!, (list) => {
    const all = list.map(numbersOf);
    return (
      all.length === 50 && all.every(({ feed, entry }, i) => !i || (feed === all[0]!.feed && entry < all[i - 1]!.entry))
    );
  });
  await race.measureReads('e feed', feeds);

  await race.checkList(
    'search',
    requests.search(words[0]!),
    (list) => list.length >= Math.min(50, race.entries / 500) && list.every((entry) => mentions(entry, words[0]!)),
  );
  await race.measureReads('e search', words.map(requests.search));
}

async function marks(race: Race) {
  const { driver, meter, reader, feeds, options } = race;
  const { requests } = driver;
  let unread = race.entries;

  const clicks = race.encode([...new Set(await driver.unreadIds(reader, feeds.length * NEW))].map(requests.markRead));
  await meter.measure('f mark one read', () => race.load(clicks, { count: clicks.length }));
  assert.equal(await driver.unreadTotal(reader), (unread -= feeds.length * NEW));

  // Every read follows a write, so an answer kept from an earlier request is of no use here.
  const looks = race.encode([requests.counters(), requests.unread()]);
  const ids = await driver.unreadIds(reader, feeds.length * 5);
  const loop = race.encode(ids.map(requests.markRead)).flatMap((click) => [click, ...looks]);
  const { requests: sent } = await meter.measure('f reading loop', () =>
    race.load(loop, { count: loop.length, seconds: options.seconds * 2 }),
  );
  assert.equal(await driver.unreadTotal(reader), (unread -= Math.ceil(sent / 3)));

  await meter.measure('f mark all read', async () => {
    const { p50ms } = await race.load(race.encode([requests.markAllRead(reader)]), { count: 1, connections: 1 });
    return { entries: unread, ms: p50ms };
  });
  assert.equal(await driver.unreadTotal(reader), 0);
}
