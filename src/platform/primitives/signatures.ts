import { createHmac, timingSafeEqual } from 'node:crypto';

export const SIGNATURE_LENGTH = 22;

/** A signature that is short enough for an address. `text` should begin with its purpose, so that it serves no other. */
export function signatureOf(secret: string, text: string): string {
  return createHmac('sha256', secret).update(text).digest('base64url').slice(0, SIGNATURE_LENGTH);
}

export function isSigned(secret: string, text: string, signature: string): boolean {
  const given = Buffer.from(signature);
  return given.length === SIGNATURE_LENGTH && timingSafeEqual(given, Buffer.from(signatureOf(secret, text)));
}
