import { createHash } from 'node:crypto';
import { existsSync, readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const STAMP = 'dist/.built-from';
const BUILD_SETTINGS = [
  'nest-cli.json',
  'tsconfig.json',
  'config/swcrc.json',
  'config/scripts/build-web.js',
  'package-lock.json',
];

// Contents, not times: a checkout or a copy can give a changed file any time.
function fingerprint() {
  const sources = readdirSync('src', { recursive: true })
    .map((name) => join('src', name))
    .filter((file) => !file.endsWith('.spec.ts') && statSync(file, { throwIfNoEntry: false })?.isFile());
  const hash = createHash('sha256');
  for (const file of [...BUILD_SETTINGS, ...sources.sort()]) hash.update(`\0${file}\0`).update(readFileSync(file));
  return hash.digest('hex');
}

export function stampBuild() {
  writeFileSync(STAMP, fingerprint());
}

export function buildIsCurrent() {
  return existsSync(STAMP) && readFileSync(STAMP, 'utf8') === fingerprint();
}
