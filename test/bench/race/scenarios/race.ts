import assert from 'node:assert/strict';
import type { Call, User } from '../api.js';
import type { Driver, Entry } from '../drivers/driver.js';
import { load, type LoadLimits } from '../load.js';
import type { Meter } from '../meter.js';
import type { Options } from '../options.js';
import type { Corpus, Origin, Outline } from '../origin/origin.js';
import { waitFor } from '../wait.js';

/** The numbers of an entry's feed and of the entry in it, from its address. */
export function numbersOf({ url }: Pick<Entry, 'url'>) {
  const [, feed, entry] = /\/posts\/(\d+)\/(\d+)\//.exec(url)!;
  return { feed: Number(feed), entry: Number(entry) };
}

export const mentions = (entry: Entry, word: string) => `${entry.title} ${entry.content}`.toLowerCase().includes(word);

/** What the scenarios of one product's run share. */
export class Race<D extends Driver = Driver> {
  /** How many entries the reader has, read or not. */
  entries = 0;

  constructor(
    readonly options: Options,
    readonly driver: D,
    readonly origin: Origin,
    readonly meter: Meter,
    readonly feeds: Outline[],
    readonly corpus: Corpus,
    /** The user who subscribes to all of `feeds`. */
    readonly reader: User,
  ) {}

  wants(letter: string) {
    return !this.options.skip.includes(letter);
  }

  until(what: string, done: () => Promise<boolean>, start?: number) {
    return waitFor(what, this.options.patienceMs, done, start);
  }

  allPolled(count = this.feeds.length) {
    return this.until('every feed to be polled', async () => (await this.origin.ask('stats')).feedsSeen === count);
  }

  unreadIs(user: User, wanted: number, start?: number) {
    const reached = async () => {
      const unread = await this.driver.unreadTotal(user);
      assert(unread <= wanted, `${unread} unread, expected ${wanted}`);
      return unread === wanted;
    };
    return this.until(`${wanted} unread`, reached, start);
  }

  async settle(after: string) {
    if (!this.driver.settle) return;
    await this.meter.measure(`  upkeep after ${after}`, async () => {
      await this.driver.settle!();
      return {};
    });
  }

  encode(calls: Call[], user = this.reader) {
    return calls.map((call) => this.driver.api.encode(user, call));
  }

  load(requests: Buffer[], limits: LoadLimits) {
    return load(this.driver.api.port, this.options.patienceMs, requests, limits);
  }

  /** Checks the answer to a list: it must pass `check`, and each entry must have its content. */
  async checkList(name: string, call: Call, check: (list: Entry[]) => boolean) {
    const list = await this.driver.entries(this.reader, call);
    assert(
      check(list) && list.every(({ content }) => content.length > 150),
      `Wrong answer to the "${name}" read (${list.length} entries)`,
    );
  }

  /** The rate of the reader's calls, taken in turn, after a warm-up. */
  async measureReads(name: string, calls: Call[]) {
    const { seconds } = this.options;
    const requests = this.encode(calls);
    await this.load(requests, { seconds: seconds / 5 });
    await this.meter.measure(name, () => this.load(requests, { seconds }));
  }
}
