import { existsSync, readFileSync } from 'node:fs';
import { parseEnv } from 'node:util';
import { decodeBuffer } from 'encoding-sniffer';

/** Adds the variables of `./.env` that the environment lacks. Node's own loader trips on a byte order mark and on UTF-16. */
export function loadEnvFile(): void {
  if (!existsSync('.env')) return;
  const variables = parseEnv(decodeBuffer(readFileSync('.env'), { defaultEncoding: 'utf-8' }));
  Object.assign(process.env, variables, { ...process.env });
}
