import assert from 'node:assert/strict';
import type { Call, User } from '../api.js';
import type { Account, Driver, Entry } from '../drivers/driver.js';
import type { FeedlogDriver } from '../drivers/feedlog.js';
import { percentiles, timed } from '../figures.js';
import { load, type LoadLimits } from '../load.js';
import type { Meter } from '../meter.js';
import type { Options } from '../options.js';
import { ENTRIES } from '../origin/generator.js';
import { type Corpus, opml, type Origin, type Outline } from '../origin/origin.js';
import { waitFor } from '../wait.js';

export interface Scenario {
  /** Its rows are called "name" or "name/part". */
  name: string;
  about: string;
  run(race: Race): Promise<void>;
  feedlogOnly?: boolean;
}

export type FeedlogRace = Race<FeedlogDriver>;

/** The numbers of an entry's feed and of the entry in it, from its address. */
export function numbersOf({ url }: Pick<Entry, 'url'>) {
  const [, feed, entry] = /\/posts\/(\d+)\/(\d+)\//.exec(url)!;
  return { feed: Number(feed), entry: Number(entry) };
}

export const mentions = ({ title, content, processing }: Entry, word: string) =>
  `${title} ${content} ${processing?.fullText ?? ''}`.toLowerCase().includes(word);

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
    readonly reader: Account,
  ) {}

  /** A size for a wide row: `full` from scale 1 up, and less below it. */
  sized(full: number) {
    return Math.round(full * Math.min(1, this.feeds.length / 1000));
  }

  /** A new user, once the feeds' present entries are all theirs. */
  async subscriber(name: string, feeds: Outline[]) {
    const user = await this.driver.createUser(name);
    await this.driver.importFeeds(user, opml(feeds));
    await this.unreadIs(user, feeds.length * ENTRIES);
    return user;
  }

  get<T>(path: string) {
    return this.driver.api.json<T>(this.reader, { path });
  }

  post<T>(path: string, body: object = {}, user: User = this.reader) {
    return this.driver.api.json<T>(user, { method: 'POST', path, body });
  }

  until(what: string, done: () => Promise<boolean>, start?: number) {
    return waitFor(what, this.options.patienceMs, done, start);
  }

  allPolled(count = this.feeds.length) {
    return this.until('every feed to be polled', async () => (await this.origin.ask('stats')).feedsSeen === count);
  }

  unreadIs(user: Account, wanted: number, start?: number) {
    const reached = async () => {
      const unread = await this.driver.unreadTotal(user);
      assert(unread <= wanted, `${unread} unread, expected ${wanted}`);
      return unread === wanted;
    };
    return this.until(`${wanted} unread`, reached, start);
  }

  async settle(after: string) {
    if (!this.driver.settle) return;
    await this.meter.measure(`${after}/upkeep`, async () => {
      await this.driver.settle!();
      return {};
    });
  }

  encode(calls: Call[], user: User = this.reader) {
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
    return list;
  }

  /** The rate of the reader's calls, taken in turn, after a warm-up. */
  async measureReads(name: string, calls: Call[], seconds = this.options.seconds, user: User = this.reader) {
    const requests = this.encode(calls, user);
    await this.load(requests, { seconds: seconds / 5 });
    await this.meter.measure(name, () => this.load(requests, { seconds }));
  }

  /** Wide rows are many, so each is shorter. */
  measureBriefly(name: string, calls: Call[], user?: User) {
    return this.measureReads(name, calls, this.options.seconds * 0.4, user);
  }

  /** The first and the median time of an action. */
  measureRepeated(name: string, times: number, action: (turn: number) => Promise<unknown>) {
    return this.meter.measure(name, async () => {
      const all: number[] = [];
      for (let turn = 0; turn < times; turn++) all.push(await timed(() => action(turn)));
      return { firstMs: all[0]!, p50ms: percentiles(all).p50ms };
    });
  }
}
