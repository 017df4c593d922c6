// Whether a long past slows the present. Feedlog is compared with itself here.
import assert from 'node:assert/strict';
import { percentiles, round, timed } from '../figures.js';
import { ENTRIES } from '../origin/generator.js';
import type { Outline } from '../origin/origin.js';
import { rng, sample } from '../origin/random.js';
import { NEW } from './core.js';
import type { FeedlogRace } from './race.js';

const TURNS = 20;
const ARCHIVE_PAGE = 1000;
/** Each changes what the one before left, so every click is an event. */
const PASSES = [{ is_read: true }, { is_starred: true }, { is_read: false }, { is_starred: false }, { is_read: true }];

/** Does some work, and gives the milliseconds of its timed part. */
type Step = () => Promise<number>;

/** The two take turns, so that noise falls on both. Then each goes once after a restart, with nothing of it cached. */
async function compare({ driver, meter }: FeedlogRace, name: string, steps: Record<'old' | 'fresh' | 'warmUp', Step>) {
  await driver.caughtUp();
  await steps.warmUp();
  await meter.measure(name, async () => {
    const [old, fresh]: [number[], number[]] = [[], []];
    for (let turn = 0; turn < TURNS; turn++) {
      old.push(await steps.old());
      fresh.push(await steps.fresh());
    }
    const [oldMs, newMs] = [percentiles(old).p50ms, percentiles(fresh).p50ms];
    return { oldMs, newMs, slowdown: round(oldMs / newMs) };
  });
  await driver.pause();
  await driver.resume();
  await steps.warmUp();
}

export async function oldFeed(race: FeedlogRace) {
  const { driver, origin, meter } = race;
  const user = await driver.createUser('archivist');

  /** Gives a function that publishes entries in the feed, and times the poll that finds them. */
  async function subscribe({ f, url }: Outline) {
    const { id } = await race.post<{ id: string }>('/source', { url }, user);
    return async (added = NEW) => {
      await origin.ask('publishIn', f, added, Math.max(added, ENTRIES));
      return timed(async () => {
        const { discovered } = await race.post<{ discovered: number }>(`/source/${id}/refresh`, {}, user);
        assert.equal(discovered, added);
      });
    };
  }
  const newFeed = async (first = 0) => subscribe((await origin.ask('addFeeds', 1, first))[0]!);

  const past = race.sized(20_000);
  const [old, fresh, warmUp] = [await newFeed(-past), await newFeed(), await newFeed()];
  for (let left = past; left > 0; left -= ARCHIVE_PAGE) await old(Math.min(left, ARCHIVE_PAGE));
  await compare(race, 'old-feed', { old, fresh, warmUp });
  meter.record('old-feed/restarted', { past, oldMs: await old(), newMs: await fresh() });
  assert.equal(await driver.unreadTotal(user), past + 3 * ENTRIES + NEW * (2 * TURNS + 4));
}

export async function oldUser(race: FeedlogRace) {
  const { driver, meter, options } = race;
  const feeds = race.feeds.slice(0, race.sized(1000));

  // One for all users: in the same order, one would find the entries that another has brought into the cache.
  const r = rng(options.seed, -5);

  /** A user who clicks on entries in a random order, which leaves the read ones scattered. */
  async function clicker(name: string) {
    const user = await race.subscriber(name, feeds);
    const unread = sample(r, await driver.unreadIds(user, Infinity));
    const mark = (ids: string[], body: object, connections: number) => {
      const clicks = race.encode(
        ids.map((id) => ({ method: 'PUT', path: `/userfeed/${id}`, body })),
        user,
      );
      return timed(() => race.load(clicks, { count: clicks.length, connections }));
    };
    const read = (count = race.sized(200)) => mark(unread.splice(0, count), { is_read: true }, Math.min(16, count));
    return { user, unread, mark, read };
  }

  const [old, fresh, warmUp] = [await clicker('veteran'), await clicker('newcomer'), await clicker('bystander')];
  const marked = old.unread.splice(0, race.sized(100_000) / PASSES.length);
  for (const flags of PASSES) await old.mark(marked, flags, 64);
  await compare(race, 'old-user', { old: old.read, fresh: fresh.read, warmUp: warmUp.read });
  const past = marked.length * PASSES.length;
  meter.record('old-user/restarted', { past, oldMs: await old.read(1), newMs: await fresh.read(1) });
  const at = new Date().toISOString();
  const [source] = await driver.feedIds(old.user);
  const then = () => timed(() => driver.api.text(old.user, { path: `/source/${source}?at=${at}` }));
  meter.record('old-user/at', { past, firstMs: await then(), againMs: await then() });
  for (const { user, unread } of [old, fresh]) assert.equal(await driver.unreadTotal(user), unread.length);
}
