import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Settings, urlOf } from './settings.js';

const LOOPBACK_OF: Record<string, string> = { '0.0.0.0': '127.0.0.1', '::': '::1' };

/** Leaves a server's address in its data folder for the other commands. Gives the function that removes it. */
export function noteLocalUrl(settings: Settings, port: number): () => void {
  writeFileSync(fileOf(settings), `${directUrl(settings, port)}\n`);
  return () => rmSync(fileOf(settings), { force: true });
}

/**
 * The local address of the server with these settings: the one that it wrote to its data folder, unless `PORT` is set.
 */
export function localUrl(settings: Settings): string {
  const file = fileOf(settings);
  return !Number(process.env.PORT) && existsSync(file)
    ? readFileSync(file, 'utf8').trim()
    : directUrl(settings, settings.PORT);
}

function fileOf({ DATA_DIR }: Settings): string {
  return join(DATA_DIR, 'server.url');
}

function directUrl(settings: Settings, port: number): string {
  return urlOf({ ...settings, HOST: LOOPBACK_OF[settings.HOST] ?? settings.HOST, PUBLIC_URL: undefined }, port);
}
