import { execFile, execFileSync } from 'node:child_process';
import { chownSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { ServerProcess } from './server-process.js';

const run = promisify(execFile);

/** Reads "KEY=value KEY=value". */
export const pairs = (text = ''): Record<string, string> =>
  Object.fromEntries([...text.matchAll(/([^\s=]+)=(\S*)/g)].map(([, key, value]) => [key, value]));

// Durability (fsync, synchronous_commit, full_page_writes) stays at PostgreSQL's defaults.
// So does memory: larger shared_buffers and work_mem raised PSS and sped up neither ingest nor reads.
const SETTINGS = {
  random_page_cost: '1.1',
  jit: 'off',
  max_parallel_workers_per_gather: '0',
  ...pairs(process.env.PG_OPTS),
};

/** A throwaway cluster from PG_BIN, on a socket in `dir`. */
export class Postgres {
  readonly dataDir: string;
  readonly url: string;
  readonly process: ServerProcess;

  constructor(private readonly dir: string) {
    this.dataDir = join(dir, 'pg');
    this.url = `host=${dir} user=race dbname=postgres sslmode=disable`;
    this.process = new ServerProcess(dir, 'postgres');
  }

  async create() {
    const init = ['-D', this.dataDir, '-U', 'race', '-A', 'trust', '-E', 'UTF8', '--locale=C.UTF-8', '--no-sync'];
    await run(program('initdb'), init, { cwd: this.dir, env: {}, ...this.owner() });
  }

  async start() {
    const settings = Object.entries({ ...SETTINGS, listen_addresses: '', unix_socket_directories: this.dir });
    const flags = ['-D', this.dataDir, ...settings.flatMap(([key, value]) => ['-c', `${key}=${value}`])];
    await this.process.launch(program('postgres'), flags, { env: {}, ...this.owner() }, () => this.sql('select 1'));
  }

  async sql(text: string) {
    return (await run(program('psql'), ['-XAtq', '-d', this.url, '-c', text], { env: {} })).stdout;
  }

  /** PostgreSQL refuses to run as root. */
  private owner() {
    if (process.getuid!() !== 0) return {};
    const id = (flag: string) => Number(execFileSync('id', [flag, 'nobody']));
    const owner = { uid: id('-u'), gid: id('-g') };
    chownSync(this.dir, owner.uid, owner.gid);
    return owner;
  }
}

const program = (name: string) => resolve(process.env.PG_BIN!, name);
