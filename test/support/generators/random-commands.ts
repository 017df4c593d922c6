import fc from 'fast-check';
import { type Feedlog, PASSWORD, type User } from '../feedlog.js';
import { type Item, type Page, posts, type Publisher } from '../publisher.js';
import { article } from '../scraping.js';

export const SEED = Number(process.env.TEST_SEED ?? 7);

const USERS = 3;
const FEEDS = 4;

/** Which user does what, and two numbers by which it chooses among whatever exists by then. */
export interface Step {
  action: string;
  user: number;
  a: number;
  b: number;
}

const RULE = { name: 'Twos', q: 'title:2', actions: { read: true, label: 'Two' } };

const crawl = (user: User, origin: string) =>
  user.ok('POST', '/crawl', { url: `${origin}/posts/post-1`, limit: 2, render: 'never', stages: [] });

const pick = <Thing>(things: Thing[], n: number) => things[n % things.length];

/** Users and publishers who do whatever the steps say. A command may be refused, or cut off by a crash. */
export class RandomCommands {
  readonly users: User[] = [];
  readonly faults: string[] = [];
  private readonly feeds: { page: Page; items: Item[] }[] = [];
  private pages: Page[] = [];

  constructor(
    private readonly feedlog: Feedlog,
    private readonly publisher: Publisher,
  ) {}

  async gather() {
    while (this.users.length < USERS) this.users.push(await this.feedlog.user());
    while (this.feeds.length < FEEDS) this.feeds.push({ page: this.publisher.feed(posts(1, 3)), items: posts(1, 3) });
    this.pages = [1, 2, 3].map((n) => this.publisher.page(article(), `/posts/post-${n}`));
    for (const page of this.pages) page.headers['content-type'] = 'text/html';
  }

  /** The steps may well end with no full text, rule or crawl, and their read models empty. */
  async fillRareReadModels() {
    const user = await this.feedlog.user();
    await user.ok('POST', '/rules', RULE);
    await crawl(user, this.publisher.origin);
    await user.ok('POST', '/source', { url: this.publisher.feed(posts(1, 1)).url, fullText: true });
  }

  /** Prunes every feed, and first adds one in which an entry is sure to be pruned and another to be spared. */
  async prune() {
    const [user, page] = [await this.feedlog.user(), this.publisher.feed(posts(1, 3))];
    const { id } = await user.ok('POST', '/source', { url: page.url });
    page.publish(posts(3, 3));
    await user.ok('POST', `/source/${id}/refresh`);
    const [oldest] = await user.list(`/feed/${id}?order=oldest`);
    await user.ok('PUT', `/userfeed/${oldest.id}`, { is_starred: true });
    await this.feedlog.operator.ok('POST', '/admin/prune', { olderThanDays: 0 });
  }

  stopPublishing() {
    for (const { page } of this.feeds) page.status = 304;
  }

  /** How many requests the publisher has had. */
  get fetched() {
    return [...this.pages, ...this.feeds.map(({ page }) => page)].flatMap(({ requests }) => requests).length;
  }

  /** Each action comes `rounds` times, or several times that if others need it, in an order that the seed decides. */
  steps(rounds: number): Step[] {
    const often = ['subscribe', 'subscribe', 'flag', 'flag', 'comment', 'publish', 'category', 'scrape'];
    const actions = Array.from({ length: rounds }, () => [
      ...Object.keys(this.actions(this.users[0]!, 0, 0)),
      ...often,
    ]).flat();
    const numbers = fc.record({ user: fc.nat(USERS - 1), a: fc.nat(999), b: fc.nat(999) });
    const given = fc.sample(fc.noBias(numbers), { seed: SEED, numRuns: actions.length });
    const [order] = fc.sample(fc.shuffledSubarray(actions, { minLength: actions.length }), { seed: SEED, numRuns: 1 });
    return order!.map((action, index) => ({ action, ...given[index]! }));
  }

  async perform({ action, user, a, b }: Step) {
    await this.actions(this.users[user]!, a, b)[action]!().catch((error) => {
      if (!/fetch failed|terminated| answered (4\d\d|503)/.test(error.message)) this.faults.push(error.message);
    });
  }

  private actions(user: User, a: number, b: number): Record<string, () => Promise<unknown>> {
    const one = async (path: string, n = a) => pick((await user.ok('GET', path)).items, n) ?? { id: 1, taskId: 'none' };
    const feed = pick(this.feeds, a)!;
    const poll = async (status: number) => {
      Object.assign(feed.page, { status }).publish(feed.items.slice(0, 5), `Title ${b % 2}`);
      const sources = (await user.list('/source')).filter(({ url }) => url === feed.page.url);
      for (const { id } of sources) await user.ok('POST', `/source/${id}/refresh`);
    };
    const subscribe = (client: User, secret: boolean) =>
      client.ok('POST', '/source', { url: feed.page.url, ...(secret && { username: 'me', password: 'secret' }) });
    const comment = async (client: User, entry: string) => {
      const parent = pick((await client.ok('GET', `/feed/${entry}`)).items, b)?.id;
      return client.ok('POST', '/comment', { feed: entry, message: `Comment ${a}`, parent });
    };
    const scrape = (client: User) =>
      client.ok('POST', '/scrape', {
        url: `${this.publisher.origin}/posts/post-${b % 4}`,
        render: 'never',
        stages: [],
      });

    return {
      subscribe: () => subscribe(user, b % 4 === 0),
      unsubscribe: async () => user.ok('DELETE', `/source/${(await one('/source')).id}`),
      arrange: async () => {
        const change = { name: `Source ${a}`, category: (await one('/categories', b)).id, fullText: b % 3 === 0 };
        return user.ok('PUT', `/source/${(await one('/source')).id}`, change);
      },
      category: () => user.ok('POST', '/category', { name: `Category ${a}` }),
      rename: async () => user.ok('PUT', `/category/${(await one('/categories')).id}`, { name: `Renamed ${b}` }),
      uncategorise: async () => user.ok('DELETE', `/category/${(await one('/categories')).id}`),
      flag: async () => {
        const flags = { is_read: b % 2 > 0, is_starred: b % 3 > 0, is_bookmarked: b % 5 > 2 };
        return user.ok('PUT', `/userfeed/${(await one('/userfeeds')).id}`, flags);
      },
      label: async () =>
        user.ok('PUT', `/userfeed/${(await one('/userfeeds')).id}`, { labels: ['A', 'B'].slice(b % 3) }),
      rule: async () => {
        const { id } = await user.ok('POST', '/rules', RULE);
        if (b % 2) await user.ok('DELETE', `/rules/${id}`);
      },
      markAll: async () => {
        const { operation } = await user.ok('POST', '/userfeeds/read', {});
        if (b % 2) await user.ok('POST', `/operations/${operation}/undo`);
      },
      publish: () => {
        feed.items.unshift(...posts(feed.items.length + 1, feed.items.length + 1 + (b % 3)));
        return poll(200);
      },
      revise: () => {
        pick(feed.items.slice(0, 5), b)!.content = `<p>Revision ${a} of the text.</p>`;
        return poll(200);
      },
      fail: () => poll(pick([404, 410], b)!).finally(() => (feed.page.status = 200)),
      comment: async () => comment(user, (await one('/userfeeds?order=oldest&limit=2')).id),
      retract: async () => {
        const { id: entry } = await one('/userfeeds?order=oldest&limit=2');
        await user.ok('DELETE', `/feed/${entry}/comments/${(await comment(user, entry)).id}`);
      },
      key: async () => {
        const { id } = await user.ok('POST', '/apikeys', { name: `Key ${a}` });
        if (b % 2) await user.ok('DELETE', `/apikeys/${id}`);
      },
      scrape: () => scrape(user),
      forget: async () => user.ok('DELETE', `/scrape/${(await one('/scrape')).taskId}`),
      visitAndLeave: async () => {
        const guest = await this.feedlog.user();
        await Promise.all([subscribe(guest, b % 2 === 0), scrape(guest)]);
        await comment(guest, (await guest.list('/userfeeds')).at(-1).id);
        await guest.ok('DELETE', '/user', { password: PASSWORD });
      },
    };
  }
}
