import { posts } from '../../../support/publisher.js';
import { Promised, Workload } from './workload.js';

const POSTS = 3;
const MOST_SHARES = 3;

/** Creates, reads and revokes shares. */
export class Sharing extends Workload {
  private readonly names = new Promised<string[]>([]);
  /** The path of each share that was listed since the last audit, by its name. */
  private readonly paths = new Map<string, string>();
  private made = 0;

  async setUp() {
    await this.subscribe({ url: this.publisher.feed(posts(1, POSTS)).url });
  }

  async step() {
    const shares = await this.checkedShares();
    const names = shares.map(({ name }) => name as string);
    if (shares.length < MOST_SHARES) {
      const name = `share-${++this.made}`;
      await this.names.change([...names, name].sort(), () => this.client.ok('POST', '/shares', { name }));
    } else {
      await this.client.ok('GET', this.paths.get(shares[0].name)!);
      await this.names.change(names.slice(1), () => this.client.ok('DELETE', `/shares/${shares[0].id}`));
    }
  }

  async audit() {
    const live = (await this.checkedShares()).map(({ name }) => name);
    for (const [name, path] of this.paths) {
      const { status, text } = await this.feedlog.anonymous.get(path);
      expect([name, status, text.split('<entry>').length - 1]).toEqual(
        live.includes(name) ? [name, 200, POSTS] : [name, 404, 0],
      );
    }
    this.paths.clear();
  }

  /** In the order of their names. */
  private async checkedShares() {
    const shares = (await this.client.list('/shares')).sort((a, b) => (a.name < b.name ? -1 : 1));
    this.names.check(shares.map(({ name }) => name));
    for (const { name, url } of shares) this.paths.set(name, `/shared.atom${new URL(url).search}`);
    return shares;
  }
}
