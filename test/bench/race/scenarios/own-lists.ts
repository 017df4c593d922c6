// Labels, lists of the past and shares, each for a user with 10 feeds and for one with all.
import assert from 'node:assert/strict';
import type { Call } from '../api.js';
import type { Account } from '../drivers/driver.js';
import type { Page } from '../drivers/feedlog.js';
import { timed } from '../figures.js';
import type { FeedlogRace } from './race.js';
import { everyNth } from './reader-app.js';

const LABELS = 20;

interface Sized {
  user: Account;
  /** All of the user's entries, which are unread. */
  ids: string[];
  /** The rate of a call. */
  rate(part: string, call: Call): Promise<unknown>;
  /** Sends one request for each entry, and gives the figures. */
  mark(ids: string[], body: (index: number) => object): ReturnType<FeedlogRace['load']>;
  row(part: string): string;
}

async function smallAndLarge(race: FeedlogRace, name: string, run: (sized: Sized) => Promise<unknown>) {
  for (const [size, feeds] of Object.entries({ small: race.feeds.slice(0, 10), large: race.feeds })) {
    const user = await race.subscriber(`${name}-${size}`, feeds);
    const row = (part: string) => `${name}/${size}/${part}`;
    const mark: Sized['mark'] = (ids, body) => {
      const calls = ids.map((id, index) => ({ method: 'PUT', path: `/userfeed/${id}`, body: body(index) }));
      return race.load(race.encode(calls, user), { count: calls.length });
    };
    const rate: Sized['rate'] = (part, call) => race.measureBriefly(row(part), [call], user);
    await run({ user, ids: await race.driver.unreadIds(user, Infinity), rate, mark, row });
  }
}

export function labels(race: FeedlogRace) {
  const { driver, meter } = race;
  return smallAndLarge(race, 'labels', async ({ user, ids, rate, mark, row }) => {
    const labelled = everyNth(ids, 10);
    await meter.measure(row('set'), () => mark(labelled, (index) => ({ labels: ['All', `Part ${index % LABELS}`] })));
    const { items } = await driver.api.json<Page<{ entries: number }>>(user, { path: '/labels' });
    assert.deepEqual([items.length, items[0]!.entries], [LABELS + 1, labelled.length]);
    await rate('counts', { path: '/labels' });
    const list = { path: '/userfeeds?label=All&limit=50' };
    assert.equal((await driver.entries(user, list)).length, 50);
    await rate('list', list);
    const rename = { method: 'PUT', path: '/labels/All', body: { name: 'Renamed' } };
    meter.record(row('rename'), { entries: labelled.length, ms: await timed(() => driver.api.text(user, rename)) });
  });
}

export function earlierLists(race: FeedlogRace) {
  const { driver, meter } = race;
  return smallAndLarge(race, 'at', async ({ user, ids, rate, mark, row }) => {
    const read = everyNth(ids, 10);
    await mark(read, () => ({ is_read: true }));
    await driver.caughtUp();
    const at = `at=${new Date().toISOString()}`;
    await driver.api.text(user, driver.requests.markAllRead());
    const counts = { path: `/unread?${at}` };
    const ms = await timed(async () =>
      assert.equal((await driver.api.json<{ total: number }>(user, counts)).total, ids.length - read.length),
    );
    meter.record(row('first'), { marks: read.length, ms });
    await rate('counts', counts);
    await rate('list', { path: `/userfeeds?is_read=false&limit=50&${at}` });
  });
}

export function shares(race: FeedlogRace) {
  return smallAndLarge(race, 'shares', async ({ user, rate }) => {
    const { url } = await race.post<{ url: string }>('/shares', { name: 'Unread', is_read: false, limit: 50 }, user);
    const { pathname, search } = new URL(url);
    const call = { path: pathname + search };
    assert.equal((await race.driver.api.text({ headers: {} }, call)).match(/<entry>/g)?.length, 50);
    await rate('feed', call);
  });
}
