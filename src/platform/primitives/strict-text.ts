import { Invalid } from './problems.js';

/**
 * Decodes UTF-8, or UTF-16 with a byte order mark. A lenient decoder would give U+FFFD for each letter of another encoding,
 * and so make different passwords equal. `what` names the bytes in the error.
 */
export function strictText(bytes: Buffer, what: string): string {
  const mark = bytes.toString('hex', 0, 2);
  const encoding = mark === 'fffe' ? 'utf-16le' : mark === 'feff' ? 'utf-16be' : 'utf-8';
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new Invalid(`${what} is not valid UTF-8. Save or send it in that encoding.`);
  }
}
