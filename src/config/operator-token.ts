import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Settings } from './settings.js';

export function operatorTokenFile(settings: Settings): string {
  return settings.OPERATOR_TOKEN_FILE ?? join(settings.DATA_DIR, 'operator.token');
}

/** The setting, or else the token in its file, which is made on first use. */
export function operatorToken(settings: Settings): string {
  if (settings.OPERATOR_TOKEN) return settings.OPERATOR_TOKEN;
  const file = operatorTokenFile(settings);
  if (!existsSync(file)) {
    writeFileSync(`${file}.new`, `${randomBytes(32).toString('base64url')}\n`, { mode: 0o600, flush: true });
    renameSync(`${file}.new`, file);
  }
  return readFileSync(file, 'utf8').trim();
}
