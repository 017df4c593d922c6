import { pick } from '../../../bench/race/origin/random.js';
import { OfflineClient, readAfresh } from '../../../support/clients/offline-client.js';
import { posts } from '../../../support/publisher.js';
import { Promised, Workload } from './workload.js';

/** Each entry's sorted labels, by its id. */
type Labels = Record<string, string[]>;

const RULED = 'Ruled';

const changed = (labels: Labels, change: (own: string[], entry: string) => string[]): Labels =>
  Object.fromEntries(Object.entries(labels).map(([entry, own]) => [entry, [...new Set(change(own, entry))].sort()]));

/** Sets, renames and deletes labels, applies a rule and undoes that, and keeps an offline copy. */
export class Labelling extends Workload {
  private labels = new Promised<Labels>({});
  private rule = '';
  private names = 0;
  private readonly offline = new OfflineClient(this.client);

  async setUp() {
    await this.subscribe({ url: this.publisher.feed(posts(1, 6)).url });
    this.rule = (await this.client.ok('POST', '/rules', { q: 'title:post', actions: { label: RULED } })).id;
    this.labels = new Promised(await this.shown());
  }

  async step() {
    const before = this.labels.check(await this.shown());
    const used = Object.values(before).flat();
    const { label, rename, remove, applyAndUndo } = this;
    const act = used.length > 0 ? pick(this.random, [label, label, rename, remove, applyAndUndo]) : label;
    await act(before, pick(this.random, used));
    await this.offline.pull(3);
  }

  async audit() {
    const used = Object.values(this.labels.check(await this.shown())).flat();
    const counts = [...new Set(used)].map((name) => [name, used.filter((each) => each === name).length]);
    const listed = (await this.client.list('/labels')).map(({ name, entries }) => [name, entries]);
    expect(Object.fromEntries(listed)).toEqual(Object.fromEntries(counts));
    expect(await this.offline.catchUp()).toEqual(await readAfresh(this.client));
  }

  private readonly label = async (before: Labels, used?: string) => {
    const [id, labels] = [pick(this.random, Object.keys(before)), [this.newName(), ...(used ? [used] : [])]];
    const after = changed(before, (own, entry) => (entry === id ? labels : own));
    await this.labels.change(after, () => this.client.ok('PUT', `/userfeed/${id}`, { labels }));
  };

  private readonly rename = async (before: Labels, used?: string) => {
    const name = this.newName();
    const after = changed(before, (own) => own.map((each) => (each === used ? name : each)));
    await this.labels.change(after, () => this.client.ok('PUT', `/labels/${used}`, { name }));
  };

  private readonly remove = async (before: Labels, used?: string) => {
    const after = changed(before, (own) => own.filter((each) => each !== used));
    await this.labels.change(after, () => this.client.ok('DELETE', `/labels/${used}`));
  };

  private readonly applyAndUndo = async (before: Labels) => {
    const after = changed(before, (own) => [...own, RULED]);
    const { operation } = await this.labels.change(after, () => this.client.ok('POST', `/rules/${this.rule}/apply`));
    this.labels.check(await this.shown());
    if (operation) await this.labels.change(before, () => this.client.ok('POST', `/operations/${operation}/undo`));
  };

  private async shown(): Promise<Labels> {
    return Object.fromEntries((await this.entries()).map(({ id, labels }) => [id, labels.sort()]));
  }

  private newName() {
    return `label-${++this.names}`;
  }
}
