import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runWithModule } from '../../../../test/support/module-process.js';

const PROGRAM = '#!/bin/sh\necho mongod\n';
const root = mkdtempSync(join(tmpdir(), 'feedlog-find-'));
let archive, home, downloads, answer;

const mirror = createServer((request, response) => {
  if (request.url.endsWith('.md5')) return response.end(createHash('md5').update(archive).digest('hex'));
  downloads++;
  answer(response);
});

function program(dir, name, text = PROGRAM) {
  mkdirSync(dir, { recursive: true });
  writeFileSync(join(dir, name), text, { mode: 0o755 });
  return join(dir, name);
}

function finder(configured = undefined) {
  // The download library prints its progress with console.log.
  const code = `const print = console.log; console.log = console.error;
    print(await built.findMongod(${JSON.stringify(configured)}, console.error))`;
  return runWithModule('platform/mongo/server/mongod-binary.js', code, {
    PATH: join(home, 'bin'),
    XDG_CACHE_HOME: home,
    MONGOMS_DOWNLOAD_MIRROR: `http://127.0.0.1:${mirror.address().port}`,
    MONGOMS_USE_HTTP: 'true',
  });
}

beforeAll(async () => {
  program(join(root, 'release', 'bin'), 'mongod');
  archive = execFileSync('tar', ['-czf', '-', '-C', root, 'release']);
  await once(mirror.listen(0, '127.0.0.1'), 'listening');
});
beforeEach(() => {
  home = mkdtempSync(join(root, 'home'));
  downloads = 0;
  answer = (response) => response.end(archive);
});
afterAll(() => {
  mirror.close();
  rmSync(root, { recursive: true });
});

it('prefers MONGOD_BIN to PATH, and PATH to a download', async () => {
  const [configured, onPath] = [program(home, 'mine'), program(join(home, 'bin'), 'mongod')];
  expect(await finder(configured).nextLine()).toBe(configured);
  expect(await finder().nextLine()).toBe(onPath);
});

it('refuses a MONGOD_BIN that is not a program', async () => {
  await expect(finder(home).nextLine()).rejects.toThrow(`MONGOD_BIN is "${home}"`);
});

it('downloads once, with progress, for two processes at once and for a later one', async () => {
  const both = [finder(), finder()];
  const paths = await Promise.all(both.map((each) => each.nextLine()));
  expect(paths).toEqual(Array(2).fill(await finder().nextLine()));
  expect(readFileSync(paths[0], 'utf8')).toBe(PROGRAM);
  expect(downloads).toBe(1);
  expect(both.map((each) => each.stderr()).join()).toMatch(/Downloading MongoDB.*100%/);
});

it('starts afresh after a kill in the middle of a download', async () => {
  const first = finder();
  answer = (response) => {
    answer = (next) => next.end(archive);
    response.writeHead(200, { 'content-length': archive.length }).write(archive.subarray(0, 20), first.kill);
  };
  await first.closed;
  expect(readFileSync(await finder().nextLine(), 'utf8')).toBe(PROGRAM);
  expect(readdirSync(join(home, 'feedlog')).filter((name) => name.startsWith('mongodb-'))).toHaveLength(1);
});

it('refuses a damaged download, and says what else to do', async () => {
  answer = (response) => response.end(archive.subarray(1));
  await expect(finder().nextLine()).rejects.toThrow(/Could not get a mongod: MD5[^]*MONGOD_BIN/);
});

it('asks micromamba for conda-forge alone, and downloads if that fails', async () => {
  program(join(home, 'bin'), 'micromamba', '#!/bin/sh\necho "refused: $*" >&2\nexit 1\n');
  const run = finder();
  expect(readFileSync(await run.nextLine(), 'utf8')).toBe(PROGRAM);
  expect(run.stderr()).toMatch(/refused: .* --override-channels --channel conda-forge mongodb/);
});
