import { execFile } from 'node:child_process';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import which from 'which';

/** Installs conda-forge's MongoDB into `folder`, and returns the path of its mongod. */
export async function installFromConda(micromamba: string, folder: string): Promise<string> {
  const prefix = join(folder, 'env');
  const downloads = join(folder, 'downloads');
  const place = ['--root-prefix', downloads, '--prefix', prefix];
  const source = ['--override-channels', '--channel', 'conda-forge', 'mongodb=8'];

  await promisify(execFile)(micromamba, ['create', '--yes', '--quiet', '--always-copy', ...place, ...source]);
  const bin = join(prefix, process.platform === 'win32' ? 'Library' : '', 'bin');
  const unused = [downloads, join(bin, 'mongos')];
  await Promise.all(unused.map((path) => rm(path, { recursive: true, force: true })));
  return which(join(bin, 'mongod'));
}
