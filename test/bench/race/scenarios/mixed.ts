// Many users at once, each doing what a reader does, while their feeds change.
import assert from 'node:assert/strict';
import pLimit from 'p-limit';
import type { Account, Id } from '../drivers/driver.js';
import { ENTRIES } from '../origin/generator.js';
import type { Outline } from '../origin/origin.js';
import { pick, rng, sample } from '../origin/random.js';
import { NEW } from './core.js';
import type { Race } from './race.js';

const [USERS, FEEDS, SOURCES, VISITS, CLICKS] = [200, 200, 20, 5, 3];
/** One feed in so many changes during the row. */
const CHANGING = 10;

interface Reader {
  user: Account;
  /** By the feed's address. */
  sources: Map<string, Id>;
  unreadIds: Id[];
}

/** The time for a fixed amount of work, so that neither product gains by doing fewer polls. */
export async function mixedLoad(race: Race) {
  const { driver, meter, origin, corpus } = race;
  const r = rng(race.options.seed, -6);
  const feeds = await origin.ask('addFeeds', Math.max(SOURCES, race.sized(FEEDS)));
  const subscriptions = Array.from({ length: race.sized(USERS) }, () => sample(r, feeds, SOURCES));
  const readers = await pLimit(8).map(subscriptions, async (own, index): Promise<Reader> => {
    const user = await race.subscriber(`mixed${index}`, own);
    const sources = new Map((await driver.sources(user)).map(({ id, url }) => [url, id]));
    return { user, sources, unreadIds: await driver.unreadIds(user, VISITS * CLICKS) };
  });
  await driver.caughtUp?.();
  await race.settle('mixed');

  const visitOf = ({ user, sources, unreadIds }: Reader) => {
    const { counters, unread, markRead, feed, search } = driver.requests;
    const clicks = unreadIds.splice(0, CLICKS).map(markRead);
    const looks = [feed(pick(r, [...sources.values()])), search(pick(r, corpus.searchWords))];
    return race.encode([counters(), unread(), ...clicks, counters(), ...looks], user);
  };
  // The users take turns request by request, so each one's steps come in order, and far apart.
  const requests = Array.from({ length: VISITS }, () => readers.map(visitOf)).flatMap((visits) =>
    visits[0]!.flatMap((_, step) => visits.map((visit) => visit[step]!)),
  );

  const changing = feeds.filter((_, index) => index % CHANGING === 0);
  async function change({ f, url }: Outline) {
    await origin.ask('publishIn', f, NEW);
    const subscribers = readers.filter(({ sources }) => sources.has(url));
    await driver.refreshFeed(subscribers.map(({ user, sources }) => ({ user, id: sources.get(url)! })));
  }

  await meter.measure('mixed', async () => {
    const [{ p50ms, p99ms }] = await Promise.all([
      race.load(requests, { count: requests.length }),
      pLimit(1).map(changing, change),
    ]);
    await driver.caughtUp?.();
    return { users: readers.length, requests: requests.length, changedFeeds: changing.length, p50ms, p99ms };
  });
  for (const { user, sources } of readers) {
    const arrived = NEW * changing.filter(({ url }) => sources.has(url)).length;
    assert.equal(await driver.unreadTotal(user), SOURCES * ENTRIES + arrived - VISITS * CLICKS);
  }
}
