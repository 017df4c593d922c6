import { int, pick, type Random } from '../../bench/race/origin/random.js';
import type { Client } from '../../support/client.js';
import type { Feedlog, User } from '../../support/feedlog.js';
import { type Page, posts, type Publisher } from '../../support/publisher.js';
import { until } from '../../support/until.js';
import { Unanswered } from './simulated-user.js';

/** A feed that offers only its latest posts, whose reader stars some while the operator prunes. */
export class PruningLoad {
  pruned = 0;
  private published = 1;
  private readonly starred = new Set<string>();

  private constructor(
    private readonly feedlog: Feedlog,
    private readonly user: User,
    private readonly page: Page,
    private readonly source: string,
    private readonly random: Random,
  ) {}

  static async on(feedlog: Feedlog, publisher: Publisher, random: Random) {
    const [user, page] = [await feedlog.user(), publisher.feed(posts(1, 1))];
    return new PruningLoad(feedlog, user, page, (await user.ok('POST', '/source', { url: page.url })).id, random);
  }

  async step() {
    this.page.publish(posts(this.published + 1, (this.published += int(this.random, 2, 4))));
    await call(this.user, 'POST', `/source/${this.source}/refresh`);
    const { items } = (await call(this.user, 'GET', '/userfeeds?content=false&limit=1000')).body;
    const { id } = pick<{ id: string }>(this.random, items);
    const is_starred = !this.starred.delete(id);
    const star = async () => {
      const { status } = await call(this.user, 'PUT', `/userfeed/${id}`, { is_starred });
      if (is_starred && status === 200) this.starred.add(id);
    };
    const prune = async () => {
      this.pruned += (await call(this.feedlog.operator, 'POST', '/admin/prune', { olderThanDays: 0 })).body.entries;
    };
    for (const outcome of await Promise.allSettled([prune(), star()]))
      if (outcome.status === 'rejected') throw outcome.reason;
  }

  /** Expects every acknowledged star, no post twice, and no pruned post left in the log, with no further prune. */
  async audit() {
    const entries = await this.user.list('/userfeeds?limit=1000');
    expect(entries.filter(({ is_starred }) => is_starred).map(({ id }) => id)).toEqual(
      expect.arrayContaining([...this.starred]),
    );
    expect(new Set(entries.map(({ title }) => title)).size).toBe(entries.length);
    const feed = Math.floor(entries[0].id / 1e7);
    await until(async () => {
      const shown = new Set((await this.user.list('/userfeeds?limit=1000')).map(({ id }) => id % 1e7));
      const stored = await this.feedlog.operator.list('/admin/events?type=EntryDiscovered,EntrySpared&limit=1000');
      return stored.every(({ data }) => data.feed !== feed || shown.has(data.seq));
    });
  }
}

async function call(client: Client, method: string, path: string, body?: unknown) {
  const answer = await client.send(method, path, body).catch(() => undefined);
  if (!answer || answer.status === 503) throw new Unanswered();
  if (answer.status >= 300 && !(method === 'PUT' && answer.status === 404))
    throw new Error(`${method} ${path} answered ${answer.text}`);
  return answer;
}
