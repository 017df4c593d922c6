import { randomBytes } from 'node:crypto';
import { resolve } from 'node:path';
import pLimit from 'p-limit';
import type { Api, Call, User } from '../api.js';
import { sum } from '../figures.js';
import type { Account, Driver, Entry, Id } from './driver.js';
import { pairs, Postgres } from './postgres.js';
import { ServerProcess } from './server-process.js';

export const hasMiniflux = Boolean(process.env.MINIFLUX_BIN && process.env.PG_BIN);
export const HOW_TO_GET_MINIFLUX = `To race Miniflux, set MINIFLUX_BIN to its binary and PG_BIN to PostgreSQL's bin folder.
Miniflux 2.3.3 is Debian forky's package "miniflux": unpack it with "dpkg -x". It also runs on bookworm.
Debian's package "postgresql" puts its programs in /usr/lib/postgresql/VERSION/bin.`;

const SETTINGS = {
  WORKER_POOL_SIZE: '16',
  DATABASE_MAX_CONNS: '20',
  DATABASE_MIN_CONNS: '20', // This is the idle limit: at the default of 1 it keeps reconnecting.
  DATABASE_CONNECTION_LIFETIME: '60',
  GOGC: '400',
  LOG_LEVEL: 'warning', // "info" logs each API request.
  MEDIA_PROXY_MODE: 'none', // Or it rewrites each http:// image on each read.
  DISABLE_SCHEDULER_SERVICE: '1', // The race says when to poll.
  FETCHER_ALLOW_PRIVATE_NETWORKS: '1',
};
const NEWEST = 'order=published_at&direction=desc&limit=50';
const password = randomBytes(16).toString('hex');
const admin = { headers: { authorization: `Basic ${btoa(`admin:${password}`)}` } };

interface MinifluxUser extends Account {
  id: number;
}

export class MinifluxDriver implements Driver<MinifluxUser> {
  readonly journal = /pg_wal/;
  /** With some seeds, its pages leave one out. */
  readonly idsMissedInPaging = 10;
  readonly dataDir: string;
  private readonly postgres: Postgres;
  private readonly server: ServerProcess;

  readonly requests = {
    counters: () => ({ path: '/v1/feeds/counters' }),
    unread: () => ({ path: `/v1/entries?status=unread&${NEWEST}` }),
    feed: (id: Id) => ({ path: `/v1/feeds/${id}/entries?${NEWEST}` }),
    search: (word: string) => ({ path: `/v1/entries?search=${word}&${NEWEST}` }),
    starred: () => ({ path: `/v1/entries?starred=true&${NEWEST}` }),
    opml: () => ({ path: '/v1/export' }),
    markRead: (id: Id) => ({ method: 'PUT', path: '/v1/entries', body: { entry_ids: [id], status: 'read' } }),
    markAllRead: (user: MinifluxUser) => ({ method: 'PUT', path: `/v1/users/${user.id}/mark-all-as-read` }),
  };

  constructor(
    dir: string,
    readonly api: Api,
    private readonly settings: Record<string, string> = {},
  ) {
    this.postgres = new Postgres(dir);
    this.server = new ServerProcess(dir, 'miniflux');
    this.dataDir = this.postgres.dataDir;
  }

  get pids() {
    return [this.server.pid, this.postgres.process.pid];
  }

  async start() {
    await this.postgres.create();
    await this.resume();
    const { version } = await this.api.json<{ version: string }>(admin, { path: '/v1/version' });
    return `Miniflux ${version}, PostgreSQL ${(await this.postgres.sql('show server_version')).split(/\s/)[0]}`;
  }

  async stop() {
    await this.server.end('SIGKILL');
    await this.postgres.process.end('SIGQUIT'); // The cluster is thrown away: no last checkpoint.
  }

  async pause() {
    await this.server.end('SIGTERM');
    await this.postgres.process.end('SIGINT');
  }

  async resume() {
    await this.postgres.start();
    await this.launch();
  }

  async createUser(username: string) {
    const body = { username, password };
    const { id } = await this.api.json<{ id: number }>(admin, { method: 'POST', path: '/v1/users', body });
    const token = randomBytes(24).toString('hex');
    // This works on old releases too, which have no API for keys.
    await this.postgres.sql(`insert into api_keys (user_id, token, description) values (${id}, '${token}', 'race')`);
    return { ...body, id, headers: { 'x-auth-token': token } };
  }

  /** Miniflux has only a web form for this. */
  async allowApps({ id, username }: MinifluxUser) {
    await this.postgres.sql(
      `create extension if not exists pgcrypto;
       update integrations set googlereader_enabled = true, googlereader_username = '${username}',
         googlereader_password = crypt('${password}', gen_salt('bf')) where user_id = ${id}`,
    );
  }

  async importFeeds(user: User, opml: string) {
    await this.api.text(user, { method: 'POST', path: '/v1/import', body: opml });
    await this.refreshAll(user);
  }

  async refreshAll(user: User) {
    await this.api.text(user, { method: 'PUT', path: '/v1/feeds/refresh' });
  }

  async unreadTotal(user: User) {
    const { unreads } = await this.api.json<{ unreads: Record<string, number> }>(user, this.requests.counters());
    return sum(Object.values(unreads));
  }

  /** Each subscriber has a copy of the feed. They are polled as many at once as its own workers would. */
  async refreshFeed(subscribers: { user: User; id: Id }[]) {
    await pLimit(Number(SETTINGS.WORKER_POOL_SIZE)).map(subscribers, ({ user, id }) =>
      this.api.text(user, { method: 'PUT', path: `/v1/feeds/${id}/refresh` }),
    );
  }

  async sources(user: User) {
    const feeds = await this.api.json<{ id: number; feed_url: string }[]>(user, { path: '/v1/feeds' });
    return feeds.map(({ id, feed_url: url }) => ({ id, url }));
  }

  async feedIds(user: User) {
    return (await this.sources(user)).map(({ id }) => id);
  }

  async unreadIds(user: User, count: number) {
    const ids: Id[] = [];
    while (ids.length < count) {
      const range = `limit=${Math.min(1000, count - ids.length)}&offset=${ids.length}`;
      const page = await this.entries(user, { path: `/v1/entries?status=unread&order=id&direction=desc&${range}` });
      if (!page.length) break;
      ids.push(...page.map(({ id }) => id));
    }
    return ids;
  }

  /** By date and not by offset, which is slower, and no match for a cursor. */
  async pageAt(user: User, depth: number) {
    const path = `/v1/entries?${NEWEST}&offset=${depth - 1}`;
    const { entries } = await this.api.json<{ entries: { published_at: string }[] }>(user, { path });
    return { path: `/v1/entries?${NEWEST}&published_before=${Math.floor(Date.parse(entries[0]!.published_at) / 1e3)}` };
  }

  async entries(user: User, list: Call) {
    return (await this.api.json<{ entries: Entry[] }>(user, list)).entries;
  }

  async settle() {
    await this.postgres.sql('update feeds set next_check_at = now()'); // "Refresh all" skips feeds that are not due.
    await this.postgres.sql('vacuum analyze');
    await this.postgres.sql('checkpoint');
  }

  private launch() {
    // Nothing is inherited, so no proxy settings.
    const env = {
      ...SETTINGS,
      ...this.settings,
      ...pairs(process.env.MINIFLUX_OPTS),
      LISTEN_ADDR: `127.0.0.1:${this.api.port}`,
      BASE_URL: this.api.base,
      DATABASE_URL: this.postgres.url,
      RUN_MIGRATIONS: '1',
      CREATE_ADMIN: '1',
      ADMIN_USERNAME: 'admin',
      ADMIN_PASSWORD: password,
    };
    const probe = () => this.api.text({ headers: {} }, { path: '/healthcheck' });
    return this.server.launch(resolve(process.env.MINIFLUX_BIN!), [], { env }, probe);
  }
}
