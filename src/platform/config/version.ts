import { createRequire } from 'node:module';
import semver from 'semver';

const manifest = createRequire(import.meta.url)('../../../package.json') as {
  version: string;
  engines: { node: string };
};

export const VERSION = manifest.version;

export function checkNodeVersion(version = process.versions.node): void {
  if (semver.satisfies(version, manifest.engines.node, { includePrerelease: true })) return;
  throw new Error(
    `Feedlog does not run on Node ${version}. It needs "${manifest.engines.node}": SQLite aborts the process on the ` +
      'versions in between. Change Node, and then run "npm rebuild".',
  );
}
