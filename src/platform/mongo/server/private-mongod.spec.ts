import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import mongoose from 'mongoose';
import { runWithModule } from '../../../../test/support/module-process.js';
import { loopbackAddress } from './mongod-address.js';
import { MAX_LOG_BYTES, MongodLog } from './mongod-log.js';
import { spawnMongod } from './mongod-process.js';
import { startPrivateMongod } from './private-mongod.js';

const binary = process.env.MONGOD_BIN!;
const root = mkdtempSync(join(tmpdir(), 'feedlog-mongod-'));
const cleanUps = [];
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0)) await cleanUp();
});
afterAll(() => rmSync(root, { recursive: true }));

const folder = () => mkdtempSync(join(root, 'd'));
const pidIn = (dir) => Number(readFileSync(join(dir, 'mongod.pid'), 'utf8'));

async function start(dir) {
  const reports = [];
  const mongod = await startPrivateMongod({ binary, dir, report: (level, line) => reports.push(`${level}: ${line}`) });
  cleanUps.push(mongod.stop);
  return { ...mongod, reports };
}

/** Stores one more document, and says how many there are. */
async function visit(uri) {
  const client = new mongoose.mongo.MongoClient(uri, { journal: true });
  try {
    await client.db().collection('visits').insertOne({});
    return await client.db().collection('visits').countDocuments();
  } finally {
    await client.close();
  }
}

function serverProcess(dir) {
  const server = runWithModule(
    'platform/mongo/server/private-mongod.js',
    `const mongod = await built.startPrivateMongod({ ...${JSON.stringify({ binary, dir })}, report: console.log });
     process.on('SIGINT', () => console.log('interrupted'));
     process.on('SIGTERM', mongod.stop);
     console.log(mongod.uri);`,
  );
  cleanUps.push(() => server.child.kill() && server.closed);
  return server;
}

it.each([
  ['a plain folder', 'mongo'],
  ['a folder with punctuation', 'My Feeds, 100% été'],
  ['a folder too deep for a socket', 'x'.repeat(120)],
])('serves %s on a socket for its owner alone', async (_, name) => {
  const dir = join(folder(), name);
  const { uri, stop } = await start(dir);
  const socket = decodeURIComponent(new URL(uri).host);
  expect(await visit(uri)).toBe(1);
  expect([socket, dirname(socket)].map((path) => statSync(path).mode & 0o077)).toEqual([0, 0]);
  expect(readFileSync(join(dir, 'mongod.log'), 'utf8').match(/"Listening on".*/g)).toEqual([
    expect.stringContaining(socket),
  ]);
  await stop();
  expect(existsSync(socket)).toBe(false);
  expect(() => process.kill(pidIn(dir), 0)).toThrow('ESRCH');
});

it('restarts mongod on the same uri when it dies', async () => {
  const dir = folder();
  const { uri, reports } = await start(dir);
  await visit(uri);
  process.kill(pidIn(dir), 'SIGKILL');
  expect(await visit(uri)).toBe(2);
  expect(reports[0]).toBe('warn: Restarting mongod, which was ended by SIGKILL');
});

it('keeps mongod running through a Ctrl-C to the process group', async () => {
  const dir = folder();
  const server = serverProcess(dir);
  const uri = await server.nextLine();
  const pid = pidIn(dir);
  process.kill(-server.child.pid, 'SIGINT');
  expect(await server.nextLine()).toBe('interrupted');
  expect(await visit(uri)).toBe(1);
  expect(pidIn(dir)).toBe(pid);
});

it('takes over from a mongod that outlived its server, even a frozen one', async () => {
  const dir = folder();
  const server = serverProcess(dir);
  await visit(await server.nextLine());
  const stray = pidIn(dir);
  process.kill(stray, 'SIGSTOP');
  await server.kill();
  const { uri, reports } = await start(dir);
  expect(reports).toEqual([expect.stringContaining(`pid ${stray}`)]);
  expect(await visit(uri)).toBe(2);
});

it('leaves alone another program or another mongod whose pid the folder names', async () => {
  const [dir, otherDir] = [folder(), folder()];
  const other = await start(otherDir);
  const program = spawn(process.execPath, ['-e', 'process.stdin.resume()']);
  cleanUps.push(() => program.kill());
  writeFileSync(join(dir, 'mongod.pid'), `${pidIn(otherDir)}`);
  writeFileSync(join(dir, 'mongod.lock'), `${program.pid}`);
  const { reports } = await start(dir);
  expect([reports, other.reports, program.signalCode]).toEqual([[], [], null]);
});

it('says that the data is unreadable, and starts with none', async () => {
  const dir = folder();
  const first = await start(dir);
  await visit(first.uri);
  await first.stop();
  writeFileSync(join(dir, 'WiredTiger.wt'), Buffer.alloc(8192, 'x'));
  const { uri, reports } = await start(dir);
  expect(reports).toEqual([expect.stringContaining("error: MongoDB's files are damaged")]);
  expect(await visit(uri)).toBe(1);
});

it('names MONGOD_BIN when the program cannot be run', async () => {
  const started = startPrivateMongod({ binary: join(root, 'absent'), dir: folder(), report: () => undefined });
  await expect(started).rejects.toThrow(/ENOENT[^]*MONGOD_BIN/);
});

it('asks for a password where it has to listen on loopback', async () => {
  const dir = folder();
  for (const visits of [1, 2]) {
    const address = await loopbackAddress(dir);
    const mongod = spawnMongod(binary, dir, address.args);
    cleanUps.push(mongod.stop);
    await mongod.ready;
    await address.secure();
    expect(await visit(address.uri)).toBe(visits);
    await expect(visit(address.uri.replace(/\/\/.*@/, '//'))).rejects.toThrow(/requires authentication/);
    await mongod.stop();
  }
});

it('keeps the log to two bounded files', () => {
  const file = join(root, 'logs', 'mongod.log');
  mkdirSync(dirname(file));
  const log = new MongodLog(file);
  for (let count = 0; count < 350; count++) log.add('x'.repeat(9999));
  for (const path of [file, `${file}.1`]) expect(statSync(path).size).toBeLessThan(MAX_LOG_BYTES + 10_000);
});
