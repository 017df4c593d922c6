import { hash, randomBytes } from 'node:crypto';

/** 96 random bits behind a letter that names the kind, so that an id is never all digits. */
export function randomId(kind: string): string {
  return kind + randomBytes(12).toString('hex');
}

export function sha256(content: string | Uint8Array): string {
  return hash('sha256', content);
}
