import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { lstat, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { sha256 } from '../../primitives/ids.js';

/** Where a private mongod listens, such that only this user can reach it. */
export interface MongodAddress {
  uri: string;
  args: string[];
  /** Runs each time that mongod has started. */
  secure?(): Promise<void>;
  /** Runs when mongod has stopped for good. */
  remove?(): Promise<void>;
}

// A socket's path holds about 100 bytes, and mongod and its driver each give some punctuation a meaning.
const USABLE_SOCKET_PATH = /^[\w./-]{1,100}$/;

export async function socketAddress(dir: string): Promise<MongodAddress> {
  const inside = join(dir, 'mongod.sock');
  if (USABLE_SOCKET_PATH.test(inside)) return listenOn(inside);

  // The name is the same at each start, so that kills leave no pile of folders.
  const folder = `/tmp/feedlog-${sha256(dir).slice(0, 16)}`;
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const found = await lstat(folder);
  if (!found.isDirectory() || found.uid !== process.getuid?.() || found.mode & 0o077) {
    throw new Error(`${folder}, which is to hold mongod's socket, is not private to this user. Remove it.`);
  }
  return { ...listenOn(join(folder, 'mongod.sock')), remove: () => rm(folder, { recursive: true, force: true }) };
}

function listenOn(socket: string): MongodAddress {
  return {
    uri: `mongodb://${encodeURIComponent(socket)}/feedlog`,
    args: ['--bind_ip', socket, '--nounixsocket', '--filePermissions', '0700'],
  };
}

/** For Windows, where mongod has no sockets. Any local user can reach a loopback port, so it takes a password. */
export async function loopbackAddress(dir: string): Promise<MongodAddress> {
  const file = join(dir, 'password');
  if (!existsSync(file)) await writeFile(file, randomBytes(24).toString('hex'), { mode: 0o600, flush: true });
  const password = await readFile(file, 'utf8');
  const port = await freePort();
  return {
    uri: `mongodb://feedlog:${password}@127.0.0.1:${port}/feedlog?authSource=admin`,
    args: ['--bind_ip', '127.0.0.1', '--port', String(port), '--auth'],
    secure: () => createFirstUser(port, password),
  };
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** mongod lets a local client create the first user, and refuses once there is one. */
async function createFirstUser(port: number, password: string): Promise<void> {
  const { mongo } = (await import('mongoose')).default;
  const client = new mongo.MongoClient(`mongodb://127.0.0.1:${port}`);
  try {
    await client.db('admin').command({ createUser: 'feedlog', pwd: password, roles: ['root'] });
  } catch (error) {
    if (!(error instanceof mongo.MongoServerError && error.codeName === 'Unauthorized')) throw error;
  } finally {
    await client.close();
  }
}
