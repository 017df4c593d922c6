import { mkdir, mkdtemp, readFile, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import which from 'which';
import { tryLock, type Lock } from '../../config/file-lock.js';
import { messageOf } from '../../primitives/problems.js';
import { installFromConda } from './mongod-from-conda.js';

type Report = (line: string) => void;

/** Names the installed program. It is written last, so an interrupted install is never mistaken for a whole one. */
const POINTER = 'installed';
const INSTALL_PREFIX = 'mongodb-';

/** The path of a mongod: the configured one, else one on PATH, else one that is fetched once into the user's cache. */
export async function findMongod(configured: string | undefined, report: Report): Promise<string> {
  if (configured) {
    const found = await findProgram(configured);
    if (!found) throw new Error(`MONGOD_BIN is "${configured}", which is not a program that this user can run.`);
    return found;
  }
  const cache = cacheFolder();
  return (await findProgram('mongod')) ?? (await findCached(cache)) ?? (await installOnce(cache, report));
}

async function findProgram(name: string): Promise<string | undefined> {
  const found = await which(name, { nothrow: true, path: process.env.PATH });
  return found === null ? undefined : resolve(found);
}

function cacheFolder(): string {
  return resolve(process.env.XDG_CACHE_HOME || process.env.LOCALAPPDATA || join(homedir(), '.cache'), 'feedlog');
}

async function findCached(cache: string): Promise<string | undefined> {
  const path = await readFile(join(cache, POINTER), 'utf8').catch(() => undefined);
  return path ? findProgram(join(cache, path)) : undefined;
}

async function installOnce(cache: string, report: Report): Promise<string> {
  let lock: Lock | undefined;
  try {
    await mkdir(cache, { recursive: true });
    lock = await waitForLock(join(cache, 'install.lock'), report);
    return (await findCached(cache)) ?? (await install(cache, report));
  } catch (cause) {
    throw new Error(
      `Could not get a mongod: ${messageOf(cause).trim()}\n` +
        'Try again, or install MongoDB and set MONGOD_BIN to its mongod, or set MONGODB_URI to a running one.',
      { cause },
    );
  } finally {
    lock?.release();
  }
}

async function waitForLock(file: string, report: Report): Promise<Lock> {
  let lock = tryLock(file);
  if (!lock) report('Waiting for another Feedlog process, which is getting mongod.');
  while (!lock) {
    await sleep(250);
    lock = tryLock(file);
  }
  return lock;
}

async function install(cache: string, report: Report): Promise<string> {
  report(`No mongod was found. Getting one into ${cache}; this happens once.`);
  const binary = (await tryConda(cache, report)) ?? (await download(cache, report));
  const draft = join(cache, `${POINTER}.new`);
  await writeFile(draft, relative(cache, binary), { flush: true });
  await rename(draft, join(cache, POINTER));
  report(`mongod is ready: ${binary}`);
  return binary;
}

async function tryConda(cache: string, report: Report): Promise<string | undefined> {
  const micromamba = await findProgram('micromamba');
  if (!micromamba) return undefined;
  try {
    report('Installing MongoDB from conda-forge with micromamba, which takes about a minute.');
    return await withProgress(installFromConda(micromamba, await freshFolder(cache)), report);
  } catch (error) {
    report(`micromamba could not install MongoDB: ${messageOf(error).trim()}`);
    return undefined;
  }
}

async function download(cache: string, report: Report): Promise<string> {
  const { downloadMongod } = await import('./mongod-download.js');
  report('Downloading MongoDB.');
  return withProgress(downloadMongod(await freshFolder(cache)), report);
}

function withProgress(installing: Promise<string>, report: Report): Promise<string> {
  const started = Date.now();
  const ticker = setInterval(
    () => report(`Still getting MongoDB: ${Math.round((Date.now() - started) / 1000)} s`),
    5000,
  );
  return installing.finally(() => clearInterval(ticker));
}

/** Each attempt has a folder of its own, since the installer of an attempt that was killed may still be writing. */
async function freshFolder(cache: string): Promise<string> {
  const leftovers = (await readdir(cache)).filter((name) => name.startsWith(INSTALL_PREFIX));
  await Promise.allSettled(leftovers.map((name) => rm(join(cache, name), { recursive: true })));
  return mkdtemp(join(cache, INSTALL_PREFIX));
}
