import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { Client } from './client.js';
import { newLogSettings } from './databases/event-store.js';
import { embeddedLogText } from './databases/log-files.js';
import { everything, openLog } from './databases/logs.js';
import { until } from './until.js';

export const MAIN = fileURLToPath(new URL('../../dist/main.js', import.meta.url));
export const PASSWORD = 'correct horse battery';

const DEFAULTS = {
  PORT: '0',
  REGISTRATION: 'open',
  FETCH_NETWORKS: '127.0.0.0/8',
  // Icons are fetched in the background, so their requests would reach a test's server at any time. A test that needs icons
  // sets `feed`, since the sites that test data names must not even be looked up.
  ICON_HOSTS: 'none',
  RATE_LIMIT: 'off',
  REFRESH_COOLDOWN_SECONDS: '0',
};

/** The built server in a child process, with a data folder, a log and a mongod of its own. */
export class Feedlog {
  readonly dataDir = mkdtempSync(join(tmpdir(), 'feedlog-'));
  readonly anonymous = new Client(() => this.url);
  url = '';
  output = '';
  process!: ChildProcess;
  /** With TEST_EVENTSTORE_URL, a namespace of its own on that server. */
  private readonly log = newLogSettings();
  private users = 0;

  constructor(public settings: Record<string, string> = {}) {}

  /** A server that runs for all the tests of the calling file or `describe`. */
  static forTests(settings?: Record<string, string>) {
    const feedlog = new Feedlog(settings);
    beforeAll(() => feedlog.start());
    afterAll(() => feedlog.destroy());
    return feedlog;
  }

  get environment(): NodeJS.ProcessEnv {
    const { PATH, HOME, MONGOD_BIN, CHROMIUM_BIN } = process.env;
    return { PATH, HOME, MONGOD_BIN, CHROMIUM_BIN, DATA_DIR: this.dataDir, ...DEFAULTS, ...this.log, ...this.settings };
  }

  get running() {
    return this.process?.exitCode === null && this.process.signalCode === null;
  }

  get operator() {
    const token =
      this.settings.OPERATOR_TOKEN ??
      readFileSync(this.settings.OPERATOR_TOKEN_FILE ?? join(this.dataDir, 'operator.token'), 'utf8').trim();
    return this.anonymous.as(token);
  }

  /** Resolves when the server is ready, and rejects with its output if it exits first. */
  async start(...flags: string[]) {
    await this.listen(...flags);
    // A server that had to wait for a database drops its connections when the application takes over.
    return this.until(async () => (await this.anonymous.get('/health/ready').catch(() => undefined))?.status === 200);
  }

  /** Resolves when the server answers, ready or not. */
  listen(...flags: string[]) {
    this.output = '';
    this.process = spawn(process.execPath, [MAIN, 'serve', ...flags], { env: this.environment, cwd: this.dataDir });
    for (const stream of [this.process.stdout, this.process.stderr])
      stream!.on('data', (chunk) => (this.output += chunk));
    return this.until(() => {
      const announced = / at (http:\/\/[\d.]+:\d+)/.exec(this.output)?.[1] ?? '';
      // A server announces its PUBLIC_URL, which may be another node's address.
      const { PUBLIC_URL, PORT } = this.settings;
      return (this.url = announced && PUBLIC_URL && PORT ? `http://127.0.0.1:${PORT}` : announced);
    });
  }

  /** Starts `feedlog` with this server's settings. */
  command(...args: string[]) {
    const child = spawn(process.execPath, [MAIN, ...args], { env: this.environment, cwd: this.dataDir });
    const ended = Promise.all([once(child, 'exit'), text(child.stdout), text(child.stderr)]);
    return Object.assign(
      ended.then(([[code], stdout, stderr]) => ({ code, stdout, stderr })),
      { child },
    );
  }

  /** Gives the exit code. */
  async stop(signal: NodeJS.Signals = 'SIGTERM') {
    if (this.running) {
      this.process.kill(signal);
      await once(this.process, 'exit');
    }
    return this.process?.exitCode;
  }

  async restart(signal?: NodeJS.Signals) {
    await this.stop(signal);
    await this.start();
  }

  async destroy() {
    const running = this.running;
    const code = await this.stop();
    rmSync(this.dataDir, { recursive: true, force: true, maxRetries: 5 });
    if (running && code !== 0) throw new Error(`Feedlog did not stop cleanly:\n${this.output}`);
  }

  /** All that the log holds: the embedded one's files, or what EventStoreDB has not erased or truncated. */
  async logText() {
    if (!this.environment.EVENTSTORE_URL) return embeddedLogText(join(this.dataDir, 'log'));
    const log = await openLog(this.environment);
    try {
      const records = await everything(log);
      const firstRevisions = new Map<string, number>();
      for (const stream of new Set(records.map(({ stream }) => stream)))
        firstRevisions.set(stream, (await log.readStream(stream, 0, 1).catch(() => []))[0]?.revision ?? Infinity);
      const kept = records.filter(({ stream, revision }) => revision >= firstRevisions.get(stream)!);
      return kept.map(({ stream, data, metadata }) => stream + data + metadata).join();
    } finally {
      await log.close();
    }
  }

  /** Signs a new user up and logs them in. */
  async user(username = `user${++this.users}`) {
    const credentials = { username, password: PASSWORD };
    const { id } = await this.operator.ok('POST', '/user', credentials);
    const { token } = await this.anonymous.ok('POST', '/token', credentials);
    return Object.assign(this.anonymous.as(token), { id: id as string, username });
  }

  private async until(ask: () => unknown) {
    await until(() => {
      if (!this.running && this.process.stderr!.readableEnded) throw new Error(`Feedlog exited:\n${this.output}`);
      return ask();
    }, 50_000);
    return this;
  }
}

export type User = Awaited<ReturnType<Feedlog['user']>>;
