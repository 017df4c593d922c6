import { listen } from '../../../support/clients/change-listener.js';
import { Hub, type HubRequest } from '../../../support/hub.js';
import { posts, rss } from '../../../support/publisher.js';
import { until } from '../../../support/until.js';
import { Unanswered } from '../load-client.js';
import { titlesOf, Workload } from './workload.js';

function unanswered(): never {
  throw new Unanswered();
}

/** A hub delivers each post until it is accepted, and a client listens on `/changes/stream`. No poll brings these posts. */
export class Pushing extends Workload {
  private readonly hub = new Hub(this.publisher);
  private readonly feed = this.hub.feed(posts(1, 1));
  private subscription!: HubRequest;
  private accepted = 1;

  async setUp() {
    await this.subscribe({ url: this.feed.url });
    this.subscription = await this.hub.next();
    expect(await this.subscription.verify()).toBe('echoed');
  }

  async step() {
    const listener = await listen(this.client).catch(unanswered);
    try {
      if (listener.response.statusCode === 503) unanswered();
      expect(listener.response.statusCode).toBe(200);
      const next = this.accepted + 1;
      // A delivery that got no answer may have been stored, and its repetition is then no change.
      const isNew = (await this.entries()).length < next;
      const status = await this.subscription.deliver(rss(posts(next, next))).catch(unanswered);
      if (status === 503) unanswered();
      expect(status).toBe(202);
      this.accepted = next;
      if (isNew) await until(() => listener.notices() > 0 || listener.response.destroyed, 90_000);
    } finally {
      listener.close();
    }
  }

  async audit() {
    const entries = await this.entries();
    expect([this.accepted, this.accepted + 1]).toContain(entries.length);
    expect(titlesOf(entries)).toEqual(titlesOf(posts(1, entries.length)));
    await this.step();
  }
}
