import { int, pick } from '../../../bench/race/origin/random.js';
import { posts } from '../../../support/publisher.js';
import { until } from '../../../support/until.js';
import { LoadClient } from '../load-client.js';
import { Workload } from './workload.js';

/** A feed that offers only its latest posts, whose reader stars some while the operator prunes. */
export class Pruning extends Workload {
  pruned = 0;
  private published = 1;
  private source = '';
  private readonly starred = new Set<string>();
  private readonly page = this.publisher.feed(posts(1, 1));
  private readonly operator = new LoadClient(this.feedlog.operator);

  async setUp() {
    this.source = await this.subscribe({ url: this.page.url });
  }

  async step() {
    this.page.publish(posts(this.published + 1, (this.published += int(this.random, 2, 4))));
    await this.refresh(this.source);
    const { id } = pick<{ id: string }>(this.random, await this.entries());
    const is_starred = !this.starred.delete(id);
    const star = async () => {
      const { status } = await this.client.send('PUT', `/userfeed/${id}`, { is_starred });
      expect([200, 404]).toContain(status);
      if (is_starred && status === 200) this.starred.add(id);
    };
    const prune = async () => {
      this.pruned += (await this.operator.ok('POST', '/admin/prune', { olderThanDays: 0 })).entries;
    };
    for (const outcome of await Promise.allSettled([prune(), star()]))
      if (outcome.status === 'rejected') throw outcome.reason;
  }

  /** Expects every acknowledged star, no post twice, and no pruned post left in the log, with no further prune. */
  async audit() {
    const entries = await this.entries();
    expect(entries.filter(({ is_starred }) => is_starred).map(({ id }) => id)).toEqual(
      expect.arrayContaining([...this.starred]),
    );
    expect(new Set(entries.map(({ title }) => title)).size).toBe(entries.length);
    const feed = Math.floor(entries[0].id / 1e7);
    await until(async () => {
      const shown = new Set((await this.entries()).map(({ id }) => id % 1e7));
      const stored = await this.operator.list('/admin/events?type=EntryDiscovered,EntrySpared&limit=1000');
      return stored.every(({ data }) => data.feed !== feed || shown.has(data.seq));
    });
  }
}
