import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Api, Call, User } from '../api.js';
import type { Options } from '../options.js';
import { waitFor } from '../wait.js';
import type { Driver, Entry, Id } from './driver.js';
import { ServerProcess } from './server-process.js';

/** FEEDLOG_MAIN names another build's `dist/main.js`, to compare two versions. */
const MAIN = process.env.FEEDLOG_MAIN ?? fileURLToPath(new URL('../../../../dist/main.js', import.meta.url));
const SETTINGS = {
  // As `npm start`, the Docker image and the systemd unit set them.
  MALLOC_ARENA_MAX: '2',
  MALLOC_MMAP_THRESHOLD_: '131072',
  REGISTRATION: 'open',
  RATE_LIMIT: 'off',
  REFRESH_COOLDOWN_SECONDS: '0',
  FETCH_NETWORKS: '127.0.0.0/8',
};
const password = randomBytes(16).toString('hex');
const anonymous = { headers: {} };
const bearer = (token: string) => ({ headers: { authorization: `Bearer ${token}` } });

export interface Page<T> {
  items: T[];
  next: string | null;
}

interface Projection {
  name: string;
  state: string;
  lag: number;
  generation: number;
}

export class FeedlogDriver implements Driver {
  readonly journal = /-wal$|(^|\/)journal\//;
  readonly idsMissedInPaging = 0;
  readonly dataDir: string;
  private readonly server: ServerProcess;
  private readonly env: NodeJS.ProcessEnv;

  readonly requests = {
    counters: () => ({ path: '/unread' }),
    unread: () => ({ path: '/userfeeds?is_read=false&limit=50' }),
    feed: (id: Id) => ({ path: `/feed/${id}?limit=50` }),
    search: (word: string) => ({ path: `/userfeeds?q=${word}&limit=50` }),
    starred: () => ({ path: '/userfeeds?is_starred=true&limit=50' }),
    opml: () => ({ path: '/opml' }),
    markRead: (id: Id) => ({ method: 'PUT', path: `/userfeed/${id}`, body: { is_read: true } }),
    markAllRead: () => ({ method: 'POST', path: '/userfeeds/read', body: {} }),
  };

  constructor(
    dir: string,
    readonly api: Api,
    private readonly options: Pick<Options, 'eventstore' | 'nodeFlags' | 'patienceMs'>,
    settings: Record<string, string> = {},
  ) {
    this.dataDir = join(dir, 'data');
    this.server = new ServerProcess(dir, 'feedlog');
    const { PATH, HOME, MONGOD_BIN } = process.env;
    const log = options.eventstore && {
      EVENTSTORE_URL: options.eventstore,
      EVENTSTORE_NAMESPACE: `race_${randomBytes(8).toString('hex')}`,
    };
    this.env = {
      PATH,
      HOME,
      MONGOD_BIN,
      PORT: String(api.port),
      DATA_DIR: this.dataDir,
      ...SETTINGS,
      ...log,
      ...settings,
    };
  }

  get pids() {
    return [this.server.pid];
  }

  get operator() {
    return bearer(readFileSync(join(this.dataDir, 'operator.token'), 'utf8').trim());
  }

  async start() {
    const args = [...this.options.nodeFlags, MAIN, 'serve'];
    const probe = () => this.api.text(anonymous, { path: '/health/ready' });
    await this.server.launch(process.execPath, args, { env: this.env }, probe);
    return `Feedlog on Node ${process.versions.node} and ${this.options.eventstore ? 'EventStoreDB' : 'its embedded log'}`;
  }

  /** A clean stop ends its mongod, and lets Node write its profiles. */
  stop() {
    return this.server.end('SIGTERM');
  }

  pause() {
    return this.stop();
  }

  async resume() {
    await this.start();
  }

  async createUser(username: string) {
    const body = { username, password };
    await this.api.text(anonymous, { method: 'POST', path: '/user', body });
    const { token } = await this.api.json<{ token: string }>(anonymous, { method: 'POST', path: '/token', body });
    return { ...body, ...bearer(token) };
  }

  async importFeeds(user: User, opml: string) {
    const { skipped } = await this.api.json<{ skipped: unknown[] }>(user, {
      method: 'POST',
      path: '/opml',
      body: opml,
    });
    assert.deepEqual(skipped, []);
  }

  async refreshAll(user: User) {
    await this.api.text(user, { method: 'POST', path: '/refresh' });
  }

  async unreadTotal(user: User) {
    return (await this.api.json<{ total: number }>(user, this.requests.counters())).total;
  }

  /** A feed is shared, so one poll serves all. */
  async refreshFeed([first]: { user: User; id: Id }[]) {
    if (first) await this.api.text(first.user, { method: 'POST', path: `/source/${first.id}/refresh` });
  }

  async sources(user: User) {
    const sources: { id: string; url: string }[] = [];
    for await (const { items } of this.pages<(typeof sources)[number]>(user, '/source')) sources.push(...items);
    return sources;
  }

  feedIds(user: User) {
    return this.ids(user, '/source');
  }

  unreadIds(user: User, count: number) {
    return this.ids(user, '/userfeeds?is_read=false&content=false', count);
  }

  async pageAt(user: User, depth: number) {
    let cursor = '';
    for await (const { next } of this.pages(user, '/userfeeds?content=false', depth)) cursor = next!;
    return { path: `/userfeeds?limit=50&cursor=${encodeURIComponent(cursor)}` };
  }

  async entries(user: User, list: Call) {
    return (await this.api.json<Page<Entry>>(user, list)).items;
  }

  caughtUp() {
    return waitFor('the projections', this.options.patienceMs, async () =>
      (await this.projections()).every(({ lag }) => lag === 0),
    );
  }

  async projections() {
    const { items } = await this.api.json<Page<Projection>>(this.operator, { path: '/admin/projections?limit=1000' });
    for (const projection of items) assert.notEqual(projection.state, 'stuck', JSON.stringify(projection));
    return items;
  }

  /** The pages that hold the first `count` items of a list. */
  async *pages<T>(user: User, list: string, count = Infinity) {
    const url = new URL(list, this.api.base);
    for (let left = count; left > 0;) {
      url.searchParams.set('limit', String(Math.min(1000, left)));
      const page = await this.api.json<Page<T>>(user, { path: url.pathname + url.search });
      yield page;
      if (page.next === null) return;
      left -= page.items.length;
      url.searchParams.set('cursor', page.next);
    }
  }

  async ids(user: User, list: string, count?: number) {
    const ids: string[] = [];
    for await (const { items } of this.pages<{ id: string }>(user, list, count)) ids.push(...items.map(({ id }) => id));
    return ids;
  }
}
