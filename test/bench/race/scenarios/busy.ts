import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Account } from '../drivers/driver.js';
import { percentiles, timed } from '../figures.js';
import { ENTRIES } from '../origin/generator.js';
import { opml } from '../origin/origin.js';
import { mentions, type Race } from './race.js';
import { leaveATenthUnread } from './reading.js';

/** Between one read's answer and the next of its kind, so that reading takes little of the CPU. */
const PAUSE_MS = 50;

type Reads = Record<string, (turn: number) => Promise<void>>;

/** `steady` is the unread count of a user whose entries do not change meanwhile. */
function readsOf({ driver, corpus }: Race, user: Account, steady?: number): Reads {
  return {
    async counters() {
      const total = await driver.unreadTotal(user);
      if (steady) assert.equal(total, steady);
    },
    async unread() {
      const { length } = await driver.entries(user, driver.requests.unread());
      if (steady) assert.equal(length, 50);
    },
    async search(turn) {
      const word = corpus.searchWords[turn % corpus.searchWords.length]!;
      const list = await driver.entries(user, driver.requests.search(word));
      assert(list.every((entry) => mentions(entry, word)) && (list.length > 0 || !steady), `Wrong matches of ${word}`);
    },
  };
}

export async function readsDuringIngest(race: Race) {
  const { driver, meter, reader, options } = race;
  const feeds = await race.origin.ask('addFeeds', race.sized(1000));
  const importer = await driver.createUser('importer');
  const { unread } = await leaveATenthUnread(race, 'busy');
  const ownFeeds = (await driver.feedIds(reader)).map(driver.requests.feed);
  const readersReads: Reads = {
    ...readsOf(race, reader, unread.length),
    feed: async (turn) => assert.equal((await driver.entries(reader, ownFeeds[turn % ownFeeds.length]!)).length, 50),
  };
  for (let turn = 0; turn < 5; turn++) for (const read of Object.values(readersReads)) await read(turn);
  let over = false;

  async function ingest(start: number) {
    await driver.importFeeds(importer, opml(feeds));
    let entries = 0;
    const whole = async () => (entries = await driver.unreadTotal(importer)) === feeds.length * ENTRIES;
    const late = () => performance.now() - start > 4e3 * options.seconds && entries > 0;
    await race.until('the ingest', async () => (await whole()) || late(), start);
    if (!late()) await driver.caughtUp?.();
    return { entries };
  }

  /** One loop for each kind of read. */
  async function keepReading(row: string, reads: Reads) {
    const loops = Object.entries(reads).map(async ([kind, read]) => {
      const times: number[] = [];
      for (; !over; await sleep(PAUSE_MS)) times.push(await timed(() => read(times.length)));
      return { kind, times };
    });
    const done = await Promise.all(loops);
    const all = done.flatMap(({ times }) => times);
    const slowest = done.map(({ kind, times }) => [`${kind}MaxMs`, Math.max(...times)] as const);
    meter.record(row, { requests: all.length, ...percentiles(all), ...Object.fromEntries(slowest) });
  }

  await meter.measure('busy', async (start) => {
    const work = [
      ingest(start),
      keepReading('busy/reader', readersReads),
      keepReading('busy/importer', readsOf(race, importer)),
    ] as const;
    const [ingested] = await Promise.all([...work, Promise.race(work).finally(() => (over = true))]);
    return ingested;
  });
}
