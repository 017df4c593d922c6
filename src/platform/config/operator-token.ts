import { randomBytes, randomUUID } from 'node:crypto';
import { existsSync, linkSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Settings } from './settings.js';

export function operatorTokenFile(settings: Settings): string {
  return settings.OPERATOR_TOKEN_FILE ?? join(settings.DATA_DIR, 'operator.token');
}

/** The setting, or else the token in its file, which is made on first use. */
export function operatorToken(settings: Settings): string {
  if (settings.OPERATOR_TOKEN) return settings.OPERATOR_TOKEN;
  const file = operatorTokenFile(settings);
  if (!existsSync(file)) create(file);
  return readFileSync(file, 'utf8').trim();
}

/** Unlike a rename, a link never replaces a file, so processes that share it and start together agree on one token. */
function create(file: string): void {
  const draft = `${file}.${randomUUID()}`;
  writeFileSync(draft, `${randomBytes(32).toString('base64url')}\n`, { mode: 0o600, flush: true });
  try {
    linkSync(draft, file);
  } catch (error) {
    if (!existsSync(file)) throw error;
  } finally {
    rmSync(draft);
  }
}
