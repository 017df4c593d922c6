// Polling, reading and marking: the rows that have a ratio to reach.
import assert from 'node:assert/strict';
import type { Account } from '../drivers/driver.js';
import { ENTRIES } from '../origin/generator.js';
import { opml } from '../origin/origin.js';
import { mentions, numbersOf, type Race } from './race.js';

/** New entries in each feed at a re-poll. */
export const NEW = 2;

export async function coldIngest(race: Race) {
  const { driver, meter, reader, feeds } = race;
  race.entries = feeds.length * ENTRIES;
  await meter.measure('ingest', async (start) => {
    await driver.importFeeds(reader, opml(feeds));
    await race.allPolled();
    await race.unreadIs(reader, race.entries, start);
    await driver.caughtUp?.();
    return { entries: race.entries };
  });
  await race.settle('ingest');
}

export async function repollUnchanged(race: Race) {
  const { origin200 } = await race.meter.measure('unchanged', async () => {
    await race.driver.refreshAll(race.reader);
    await race.allPolled();
    return {};
  });
  assert.equal(origin200, 0, 'Unchanged feeds were fetched in full');
  await race.settle('unchanged');
}

export async function repollChanged(race: Race) {
  const { driver, meter, reader, feeds } = race;
  await race.origin.ask('publish', NEW);
  race.entries += feeds.length * NEW;
  await meter.measure('changed', async (start) => {
    await driver.refreshAll(reader);
    await race.allPolled();
    await race.unreadIs(reader, race.entries, start);
    await driver.caughtUp?.();
    return { entries: feeds.length * NEW };
  });
  await race.settle('changed');
}

export async function fanOut(race: Race) {
  const { driver, meter, feeds, options } = race;
  const shared = feeds.slice(0, Math.round(feeds.length / 10));
  const users: Account[] = [];
  for (let i = 0; i < options.users; i++) users.push(await driver.createUser(`fan${i}`));
  await meter.measure('fan-out', async (start) => {
    await Promise.all(users.map((user) => driver.importFeeds(user, opml(shared))));
    // At least the feeds' present entries: a product that shares feeds may also show the ones that dropped out.
    for (const user of users)
      await race.until('fan-out', async () => (await driver.unreadTotal(user)) >= shared.length * ENTRIES, start);
    await driver.caughtUp?.();
    return { subscriptions: users.length * shared.length };
  });
  await race.settle('fan-out');
}

export function counters(race: Race) {
  return race.measureReads('counters', [race.driver.requests.counters()]);
}

export async function newestUnread(race: Race) {
  const call = race.driver.requests.unread();
  const oldestAllowed = race.entries > race.feeds.length * ENTRIES ? ENTRIES : 0;
  await race.checkList(
    'unread',
    call,
    (list) => list.length === 50 && list.every((entry) => numbersOf(entry).entry >= oldestAllowed),
  );
  await race.measureReads('unread', [call]);
}

export async function oneFeed(race: Race) {
  const calls = (await race.driver.feedIds(race.reader)).map(race.driver.requests.feed);
  await race.checkList('feed', calls[0]!, (list) => {
    const all = list.map(numbersOf);
    return (
      all.length === 50 && all.every(({ feed, entry }, i) => !i || (feed === all[0]!.feed && entry < all[i - 1]!.entry))
    );
  });
  await race.measureReads('feed', calls);
}

export async function search(race: Race) {
  const words = race.corpus.searchWords;
  const calls = words.map(race.driver.requests.search);
  await race.checkList(
    'search',
    calls[0]!,
    (list) => list.length >= Math.min(50, race.entries / 500) && list.every((entry) => mentions(entry, words[0]!)),
  );
  await race.measureReads('search', calls);
}

export async function markOne(race: Race) {
  const { driver, meter, reader, feeds } = race;
  const ids = new Set(await driver.unreadIds(reader, feeds.length * NEW));
  const clicks = race.encode([...ids].map(driver.requests.markRead));
  await meter.measure('mark', () => race.load(clicks, { count: clicks.length }));
  assert.equal(await driver.unreadTotal(reader), race.entries - feeds.length * NEW);
}

/** Every read follows a write, so an answer kept from an earlier request is of no use here. */
export async function readingLoop(race: Race) {
  const { driver, meter, reader, feeds, options } = race;
  const { requests } = driver;
  const unread = await driver.unreadTotal(reader);
  const looks = race.encode([requests.counters(), requests.unread()]);
  const ids = await driver.unreadIds(reader, feeds.length * 5);
  const loop = race.encode(ids.map(requests.markRead)).flatMap((click) => [click, ...looks]);
  const { requests: sent } = await meter.measure('loop', () =>
    race.load(loop, { count: loop.length, seconds: options.seconds * 2 }),
  );
  assert.equal(await driver.unreadTotal(reader), unread - Math.ceil(sent / 3));
}

export async function markAll(race: Race) {
  const { driver, meter, reader } = race;
  const entries = await driver.unreadTotal(reader);
  await meter.measure('mark-all', async () => {
    const { p50ms } = await race.load(race.encode([driver.requests.markAllRead(reader)]), { count: 1, connections: 1 });
    return { entries, ms: p50ms };
  });
  assert.equal(await driver.unreadTotal(reader), 0);
}
