import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import mongoose from 'mongoose';
import { type MongodProcess, spawnMongod } from '../../../src/platform/mongo/server/mongod-process.js';

/** A MongoDB on loopback, such as an operator runs: for several processes, and outliving them. */
export class Mongod {
  private readonly folder = mkdtempSync(join(tmpdir(), 'feedlog-mongod-'));
  private process?: MongodProcess;
  private host = '';

  constructor(private readonly replicaSet?: string) {}

  uri(database = 'feedlog') {
    return `mongodb://${this.host}/${database}${this.replicaSet ? `?replicaSet=${this.replicaSet}` : ''}`;
  }

  async start() {
    const port = await freePort();
    this.host = `127.0.0.1:${port}`;
    const set = this.replicaSet ? ['--replSet', this.replicaSet, '--oplogSize', '50'] : [];
    const args = [
      '--bind_ip',
      '127.0.0.1',
      '--port',
      `${port}`,
      '--nounixsocket',
      '--setParameter',
      'enableTestCommands=1',
      ...set,
    ];
    this.process = spawnMongod(process.env.MONGOD_BIN!, this.folder, args);
    if (!(await this.process.ready)) throw new Error(`mongod ${await this.process.ended}`);
    const replSetInitiate = { _id: this.replicaSet, members: [{ _id: 0, host: this.host }] };
    if (this.replicaSet) await this.use((database) => database.admin().command({ replSetInitiate }));
    return this;
  }

  async use<T>(work: (database: mongoose.mongo.Db) => Promise<T>) {
    const client = new mongoose.mongo.MongoClient(`mongodb://${this.host}/feedlog?directConnection=true`);
    try {
      return await work(client.db());
    } finally {
      await client.close();
    }
  }

  async destroy() {
    // A replica set's member otherwise waits 15 seconds for its clients to leave.
    if (this.replicaSet)
      await this.use((database) => database.admin().command({ shutdown: 1, timeoutSecs: 0, force: true })).catch(
        () => 0,
      );
    await this.process?.stop();
    rmSync(this.folder, { recursive: true, force: true });
  }
}

const PORTS_PER_WORKER = 1000;
const FIRST_PORT = 12_000 + (Number(process.env.JEST_WORKER_ID ?? 0) % 16) * PORTS_PER_WORKER;
let portsTried = randomInt(PORTS_PER_WORKER);

/**
 * A port that stays free until its server starts, which may take seconds. The system could meanwhile give one of its own
 * choice to any other socket, so each jest worker has a range below those.
 */
export async function freePort() {
  for (let tries = 1; ; tries++) {
    const port = FIRST_PORT + (portsTried++ % PORTS_PER_WORKER);
    const server = createServer().listen(port, '127.0.0.1');
    try {
      await once(server, 'listening');
      await once(server.close(), 'close');
      return port;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE' || tries === PORTS_PER_WORKER) throw error;
    }
  }
}
