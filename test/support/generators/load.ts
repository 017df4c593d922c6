import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '../client.js';
import type { Feedlog } from '../feedlog.js';
import { type Page, posts, type Publisher } from '../publisher.js';
import { until } from '../until.js';

const MAX_ROUNDS = 500;

interface Writer {
  token: string;
  feed: Page;
  source: string;
  entry: string;
  published: number;
  acknowledged: { categories: string[]; comments: string[] };
}

/** Users who add categories, comment and refresh a growing feed, on each node in turn, and note what was acknowledged. */
export class Load {
  acknowledged = 0;
  /** Answers that are neither a success nor a 503. */
  readonly faults: string[] = [];
  private readonly writers: Writer[] = [];
  private running: Promise<void>[] = [];
  private stopped = false;

  constructor(private readonly nodes: Feedlog[]) {}

  async start(publisher: Publisher, users = 3) {
    for (let count = 0; count < users; count++) {
      const user = await this.nodes[0]!.user();
      const feed = publisher.feed(posts(1, 1));
      const { id: source } = await user.ok('POST', '/source', { url: feed.url });
      const [{ id: entry }] = await user.list('/userfeeds');
      const acknowledged = { categories: [], comments: [] };
      this.writers.push({ token: user.token!, feed, source, entry, published: 1, acknowledged });
    }
    this.running = this.writers.map((writer) => this.write(writer));
    await this.goesOn();
    return this;
  }

  /** Waits for more writes to be acknowledged. */
  async goesOn(writes = 30) {
    const before = this.acknowledged;
    await until(() => this.acknowledged >= before + writes, 50_000);
  }

  async stop() {
    this.stopped = true;
    await Promise.all(this.running);
  }

  acknowledgedSoFar() {
    return structuredClone(this.writers.map(({ acknowledged }) => acknowledged));
  }

  /** Expects `node` to show each acknowledged write, and nothing twice. */
  async verify(node: Feedlog, promised?: Writer['acknowledged'][]) {
    await this.stop();
    promised ??= this.acknowledgedSoFar();
    expect(this.faults).toEqual([]);
    for (const [index, writer] of this.writers.entries()) {
      const user = node.anonymous.as(writer.token);
      await until(async () => (await this.send(user, 'POST', `/source/${writer.source}/refresh`))?.status === 200);
      const shown = {
        categories: (await user.list('/categories?limit=1000')).map(({ name }) => name),
        comments: (await user.list(`/feed/${writer.entry}?limit=1000`)).map(({ message }) => message),
      };
      for (const kind of ['categories', 'comments'] as const) {
        expect(shown[kind]).toEqual(expect.arrayContaining(promised[index]![kind]));
        expect(shown[kind]).toEqual([...new Set(shown[kind])]);
      }
      const titles = (await user.list('/userfeeds?limit=1000')).map(({ title }) => title);
      expect(titles).toEqual(posts(1, writer.published).map(({ title }) => title));
      expect((await user.ok('GET', '/unread')).total).toBe(writer.published);
    }
  }

  private async write(writer: Writer) {
    for (let round = 0; round < MAX_ROUNDS && !this.stopped; round++) {
      const live = this.nodes.filter(({ running }) => running);
      if (live.length === 0) return;
      const user = live[round % live.length]!.anonymous.as(writer.token);
      const text = `Round ${round}`;
      if (await this.succeeds(user, '/category', { name: text })) writer.acknowledged.categories.push(text);
      if (await this.succeeds(user, '/comment', { feed: writer.entry, message: text }))
        writer.acknowledged.comments.push(text);
      writer.feed.publish(posts(1, ++writer.published));
      await this.succeeds(user, `/source/${writer.source}/refresh`);
    }
  }

  private async succeeds(user: Client, path: string, body?: object) {
    const answer = await this.send(user, 'POST', path, body);
    const success = answer !== undefined && answer.status < 300;
    if (success) this.acknowledged++;
    else if (answer && answer.status !== 503) this.faults.push(`${path}: ${answer.text}`);
    await sleep(success ? 10 : 200);
    return success;
  }

  /** Undefined if the node went away. */
  private send(user: Client, method: string, path: string, body?: object) {
    return user.send(method, path, body).catch(() => undefined);
  }
}
