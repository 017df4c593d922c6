import { int, pick, type Random } from '../../bench/race/origin/random.js';
import { PASSWORD, type User } from '../../support/feedlog.js';
import { opml, outline } from '../../support/publisher.js';
import { LoadClient } from './load-client.js';
import type { GrowingFeed, Sites } from './sites.js';

/** A flag is undefined while a write to it is unacknowledged. */
export type Flags = { is_read?: boolean; is_starred?: boolean };

/** One user, who writes one thing at a time and notes what was acknowledged. */
export class SimulatedUser {
  readonly client: LoadClient;
  /** Each name that was asked for, and whether it was granted. */
  readonly signUps = new Map<string, boolean>();
  readonly sources = new Map<GrowingFeed, string | undefined>();
  readonly flags = new Map<string, Flags>();
  readonly categories: string[] = [];
  readonly comments = new Map<string, string[]>();
  readonly tasks: string[] = [];
  private readonly tried = new Set<GrowingFeed>();
  private names = 0;

  constructor(
    readonly user: User,
    private readonly sites: Sites,
    private readonly random: Random,
  ) {
    this.client = new LoadClient(user);
  }

  step() {
    const { signUp, subscribe, importOpml, refresh, mark, markMany, comment, addCategory, scrape } = this;
    const often = [subscribe, refresh, refresh, mark, mark, mark, markMany, comment, comment, addCategory];
    return pick(this.random, [...often, ...often, signUp, importOpml, scrape, scrape])();
  }

  readonly subscribe = async () => {
    const feed = this.untriedFeed();
    const { published } = feed;
    this.sources.set(feed, (await this.client.ok('POST', '/source', { url: feed.page.url })).id);
    feed.fetched = Math.max(feed.fetched, published);
  };

  private readonly signUp = async () => {
    const username = this.newName();
    this.signUps.set(username, false);
    await this.client.ok('POST', '/user', { username, password: PASSWORD });
    this.signUps.set(username, true);
  };

  private readonly importOpml = async () => {
    const feeds = [this.untriedFeed(), this.untriedFeed()];
    await this.client.ok('POST', '/opml', opml(feeds.map(({ page }) => outline(page.url))));
    for (const feed of feeds) this.sources.set(feed, undefined);
  };

  private readonly refresh = async () => {
    const [feed, source] = this.anySource();
    feed.grow(int(this.random, 1, 3));
    const { published } = feed;
    expect((await this.client.ok('POST', `/source/${source}/refresh`)).outcome).not.toBe('failed');
    feed.fetched = Math.max(feed.fetched, published);
  };

  private readonly mark = async () => {
    const ids = [pick(this.random, (await this.look()).ids)];
    const flags = { [pick(this.random, ['is_read', 'is_starred'])]: this.random() < 0.7 };
    await this.setFlags(ids, flags, () => this.client.ok('PUT', `/userfeed/${ids[0]}`, flags));
  };

  private readonly markMany = async () => {
    const { ids, source, asOf } = await this.look();
    await this.setFlags(ids, { is_read: true }, () => this.client.ok('POST', '/userfeeds/read', { source, asOf }));
  };

  private readonly comment = async () => {
    const feed = [...this.comments.keys()][0] ?? (await this.look()).ids[0]!;
    const message = this.newName();
    this.comments.set(feed, this.comments.get(feed) ?? []);
    await this.client.ok('POST', '/comment', { feed, message });
    this.comments.get(feed)!.push(message);
  };

  private readonly addCategory = async () => {
    this.categories.push((await this.client.ok('POST', '/category', { name: this.newName() })).name);
  };

  private readonly scrape = async () => {
    const order = { url: this.sites.article.url, webhook: this.sites.webhook.url, stages: ['sentimentAnalysis'] };
    this.tasks.push((await this.client.ok('POST', '/scrape', order)).taskId);
  };

  private async setFlags(ids: string[], flags: Flags, write: () => Promise<unknown>) {
    const note = (values: Flags) => ids.forEach((id) => this.flags.set(id, { ...this.flags.get(id), ...values }));
    note(Object.fromEntries(Object.keys(flags).map((flag) => [flag, undefined])));
    await write();
    note(flags);
  }

  private async look() {
    const [, source] = this.anySource();
    const { items, asOf } = await this.client.ok('GET', `/userfeeds?source=${source}&content=false&limit=1000`);
    return { source, asOf, ids: items.map(({ id }) => id) as string[] };
  }

  private anySource() {
    return pick(
      this.random,
      [...this.sources].filter(([, id]) => id),
    );
  }

  private untriedFeed() {
    const feed = this.sites.feeds.find((each) => !this.tried.has(each)) ?? this.sites.newFeed();
    this.tried.add(feed);
    return feed;
  }

  private newName() {
    return `${this.user.username}-${++this.names}`;
  }
}
