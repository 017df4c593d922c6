import { readFile } from 'node:fs/promises';
import { parseEnv } from 'node:util';
import { MongoBinary } from 'mongodb-memory-server-core';

/** Downloads MongoDB's own build for this system into `folder`, and returns the path of its mongod. */
export async function downloadMongod(folder: string): Promise<string> {
  const { platform, arch } = process;
  const { ID, VERSION_ID } = parseEnv(await readFile('/etc/os-release', 'utf8').catch(() => ''));
  const os = substituteSystem({ system: ID ?? platform, release: Number(VERSION_ID), arch });
  return MongoBinary.getPath({ downloadDir: folder, checkMD5: true, os });
}

/** The system whose build to take where MongoDB publishes none for this one. Throws if there is no such build. */
export function substituteSystem({
  system,
  release,
  arch,
}: {
  system: string;
  release: number;
  arch: string;
}): { os: 'linux'; dist: string; release: string } | undefined {
  if ((system === 'debian' && release < 12) || (system === 'win32' && arch === 'arm64')) {
    throw new Error(
      'MongoDB publishes no build for this system. With micromamba on PATH, Feedlog looks on conda-forge.',
    );
  }
  return system === 'debian' && arch === 'arm64' ? { os: 'linux', dist: 'ubuntu', release: '22.04' } : undefined;
}
