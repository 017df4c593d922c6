import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';

// Notes each command, and leaves behind what the real one would.
const NPM = `#!/bin/sh
echo "$1" >> commands
case $1 in
  ci) rm -rf node_modules; mkdir node_modules; cp package-lock.json node_modules/.package-lock.json ;;
  run) mkdir -p dist; "${process.execPath}" "${resolve('config/scripts/finish-build.js')}" ;;
  rebuild) echo 'module.exports = () => {}' > node_modules/better-sqlite3.js ;;
esac`;

let root;

function write(name, text) {
  mkdirSync(dirname(join(root, name)), { recursive: true });
  writeFileSync(join(root, name), text, { mode: 0o755 });
}

function lock(packages, file = 'package-lock.json') {
  write(file, JSON.stringify({ packages }));
}

function setUp(purpose) {
  write('commands', '');
  const env = { PATH: `${join(root, 'bin')}:${process.env.PATH}` };
  const run = spawnSync(process.execPath, [resolve('config/scripts/set-up.js'), purpose], { cwd: root, env });
  if (run.status !== 0) throw new Error(String(run.stderr));
  return readFileSync(join(root, 'commands'), 'utf8').split('\n').filter(Boolean);
}

beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), 'feedlog-set-up-'));
  for (const name of [
    'nest-cli.json',
    'tsconfig.json',
    'config/swcrc.json',
    'config/scripts/build-web.js',
    'src/main.ts',
  ])
    write(name, '');
  write('package.json', '{ "engines": { "node": ">=20.19" } }');
  write('bin/npm', NPM);
  lock({ a: { version: '1' }, tool: { version: '1', dev: true } });
});
afterEach(() => rmSync(root, { recursive: true }));

it('does everything on a fresh clone, and afterwards only what a change calls for', () => {
  expect(setUp('start')).toEqual(['ci', 'run', 'rebuild']);
  expect(setUp('start')).toEqual([]);
  write('src/main.ts', 'changed');
  expect(setUp('start')).toEqual(['run']);
  lock({ a: { version: '2' } });
  expect(setUp('start')).toEqual(['ci', 'run', 'rebuild']);
});

it('starts without the development tools, but installs them for the tests', () => {
  setUp('start');
  lock({ a: { version: '1' } }, 'node_modules/.package-lock.json');
  expect(setUp('start')).toEqual([]);
  expect(setUp('test')).toContain('ci');
});

it('never reinstalls into a linked node_modules', () => {
  setUp('start');
  renameSync(join(root, 'node_modules'), join(root, 'elsewhere'));
  symlinkSync('elsewhere', join(root, 'node_modules'));
  lock({ a: { version: '2' } });
  expect(setUp('start')).toEqual(['run']);
});

it('refuses a Node that is too old', () => {
  write('package.json', '{ "engines": { "node": ">=100.1" } }');
  expect(() => setUp('start')).toThrow('needs Node 100.1 or later');
});
