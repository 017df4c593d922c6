import { int } from '../../../bench/race/origin/random.js';
import { posts } from '../../../support/publisher.js';
import { receiver } from '../../../support/scraping.js';
import { GrowingFeed } from '../sites.js';
import { expectDelivered, Promised, titlesOf, Workload } from './workload.js';

const MUTED = /[05]$/;
const WANTED = /[2468]$/;

/** Rules mute some of a feed's new posts, and star, label and send others. A second feed brings the same posts later. */
export class Filtering extends Workload {
  private readonly feed = new GrowingFeed(this.publisher.page(''));
  private readonly copies = this.publisher.feed([]);
  private readonly webhook = receiver(this.publisher.page(''));
  private sources = { first: '', copies: '' };
  /** A rule that acted again would put these stars back. */
  private readonly unstarred = new Promised<string[]>([]);

  async setUp() {
    const titled = ({ source: regex }: RegExp) => ({ field: 'title', regex });
    await this.client.ok('PUT', '/user/settings', { duplicates: 'read' });
    const { id: category } = await this.client.ok('POST', '/category', { name: 'Originals' });
    await this.client.ok('POST', '/rules', { category, pattern: titled(MUTED), actions: { read: true } });
    const actions = { star: true, label: 'Wanted', webhook: this.webhook.url };
    await this.client.ok('POST', '/rules', { category, pattern: titled(WANTED), actions });
    const first = await this.subscribe({ url: this.feed.page.url, category });
    this.sources = { first, copies: await this.subscribe({ url: this.copies.url }) };
  }

  async step() {
    this.feed.grow(int(this.random, 1, 3));
    await this.refreshBoth();
    const { originals, unstarred } = await this.checkedEntries();
    const { id } = originals.find(({ is_starred }) => is_starred) ?? {};
    if (!id || this.random() < 0.5) return;
    const unstar = () => this.client.ok('PUT', `/userfeed/${id}`, { is_starred: false });
    await this.unstarred.change([...unstarred, id].sort(), unstar);
  }

  async audit() {
    const { originals } = await this.checkedEntries();
    expect(originals.length).toBeGreaterThanOrEqual(this.feed.fetched);
    expect(titlesOf(originals)).toEqual(titlesOf(posts(1, originals.length)));
    expectDelivered(
      this.webhook,
      originals.filter(({ title }) => WANTED.test(title)),
    );
    expect((await this.client.ok('GET', '/unread')).total).toBe(originals.filter(({ is_read }) => !is_read).length);
  }

  private async refreshBoth() {
    await this.refresh(this.sources.first);
    this.feed.fetched = this.feed.published;
    this.copies.body = this.feed.page.body;
    await this.refresh(this.sources.copies);
  }

  /** No list may ever show an entry without its rules' marks. */
  private async checkedEntries() {
    const entries = await this.entries();
    const originals = entries.filter(({ source }) => source === this.sources.first);
    for (const entry of entries) {
      const { title } = entry;
      const original = originals.find((each) => each.title === title);
      expect(entry).toMatchObject(
        entry === original
          ? { is_read: MUTED.test(title), labels: WANTED.test(title) ? ['Wanted'] : [], duplicateOf: null }
          : { is_read: true, labels: [], duplicateOf: original?.id ?? expect.any(String) },
      );
    }
    const unstarred = originals.filter(({ title, is_starred }) => WANTED.test(title) && !is_starred);
    return { originals, unstarred: this.unstarred.check(unstarred.map(({ id }) => id).sort()) };
  }
}
