// Installs and builds whatever is missing or stale for `start`, `test` or `build`. It needs nothing but Node.
// The `start` script then runs Node with `exec`, so that npm's signals reach it. Windows has no `exec`, and takes the `&`
// for the start of a second command; `sh` takes it for text. Either way the flags after `npm start --` reach Node.
import { spawnSync } from 'node:child_process';
import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { buildIsCurrent } from './build-stamp.js';

const purpose = process.argv[2];

function fail(message) {
  console.error(message);
  process.exit(1);
}

function npm(command, advice = '') {
  // `npm install --global` and `npm pack --dry-run` hand their flags down to this script, and `npm pack` owns stdout.
  const env = { JOBS: 'max', ...process.env, npm_config_global: 'false', npm_config_dry_run: 'false' };
  const { status } = spawnSync(`npm ${command}`, { shell: true, stdio: ['ignore', 2, 2], env });
  if (status !== 0) fail(`"npm ${command}" failed; its reason is above. ${advice}`.trim());
}

/** The build needs the oldest supported version. Feedlog itself checks the rest of the range. */
function checkNodeVersion() {
  const [needed] = /[\d.]+/.exec(JSON.parse(readFileSync('package.json', 'utf8')).engines.node);
  if (process.versions.node.localeCompare(needed, 'en', { numeric: true }) < 0) {
    fail(`Feedlog needs Node ${needed} or later, and this is ${process.versions.node}.`);
  }
}

function packagesIn(lockfile) {
  return existsSync(lockfile) ? JSON.parse(readFileSync(lockfile, 'utf8')).packages : {};
}

function packagesAreCurrent({ withTools }) {
  // A linked folder belongs to another checkout, which `npm ci` would empty.
  if (lstatSync('node_modules', { throwIfNoEntry: false })?.isSymbolicLink()) return true;
  // npm writes this record last, so an interrupted install has none.
  const installed = packagesIn('node_modules/.package-lock.json');
  return Object.entries(packagesIn('package-lock.json')).every(([path, { version, dev, optional, devOptional }]) => {
    if (path in installed) return installed[path].version === version;
    return path === '' || optional || devOptional || (dev && !withTools);
  });
}

/** False after an install without scripts, and after a change to another major version of Node. */
function nativeCodeLoads() {
  return spawnSync(process.execPath, ['-e', 'require("better-sqlite3")(":memory:")']).status === 0;
}

checkNodeVersion();
const mustBuild = !buildIsCurrent();
if (!packagesAreCurrent({ withTools: mustBuild || purpose === 'test' })) {
  console.error('Installing packages.');
  // Without scripts, since `prepare` is this file. Native code is set up below.
  npm('ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error');
}
if (mustBuild) npm('run --silent build');
if (purpose !== 'build' && !nativeCodeLoads()) {
  console.error('Setting up native packages. On Node 20 this compiles SQLite, which takes about two minutes.');
  npm('rebuild', 'Compiling SQLite needs Python, make and a C++ compiler.');
}
