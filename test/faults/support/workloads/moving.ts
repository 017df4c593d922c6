import { pick } from '../../../bench/race/origin/random.js';
import { posts } from '../../../support/publisher.js';
import { Promised, titlesOf, Workload } from './workload.js';

/** One source goes back and forth between three addresses of a growing feed, and between shared and private. */
export class Moving extends Workload {
  private readonly pages = [1, 2, 3].map(() => this.publisher.feed(posts(1, 1)));
  private readonly place = new Promised<{ url: string; userAgent: string | null }>({
    url: this.pages[0]!.url,
    userAgent: null,
  });
  private readonly starred = new Promised<string[]>([]);
  private published = 1;
  private source = '';

  async setUp() {
    this.source = await this.subscribe({ url: this.pages[0]!.url });
  }

  async step() {
    const { entries, starred } = await this.checkedEntries();
    const { id } = entries.find(({ is_starred }) => !is_starred) ?? {};
    const star = () => this.client.ok('PUT', `/userfeed/${id}`, { is_starred: true });
    if (id) await this.starred.change([...starred, id].sort(), star);
    this.published++;
    for (const page of this.pages) page.publish(posts(1, this.published));
    const place = { url: pick(this.random, this.pages).url, userAgent: pick(this.random, [null, null, 'Mine/1']) };
    await this.place.change(place, () => this.client.ok('PUT', `/source/${this.source}`, place));
    await this.refresh(this.source);
  }

  async audit() {
    await this.refresh(this.source);
    expect(titlesOf((await this.checkedEntries()).entries)).toEqual(titlesOf(posts(1, this.published)));
  }

  private async checkedEntries() {
    const { url, userAgent } = await this.client.ok('GET', `/source/${this.source}`);
    this.place.check({ url, userAgent });
    const entries = await this.entries(`source=${this.source}`);
    expect(titlesOf(entries)).toEqual(titlesOf(posts(1, entries.length)));
    const starred = entries.filter(({ is_starred }) => is_starred).map(({ id }) => id as string);
    return { entries, starred: this.starred.check(starred.sort()) };
  }
}
