/** By the first bytes, read as Latin-1. A server's content type is too often wrong, or that of an error page. */
const SIGNATURES: [RegExp, string][] = [
  [/^\x89PNG\r\n/, 'image/png'],
  [/^\0\0\x01\0/, 'image/x-icon'],
  [/^\xff\xd8\xff/, 'image/jpeg'],
  [/^GIF8[79]a/, 'image/gif'],
  [/^RIFF.{4}WEBP/s, 'image/webp'],
  [/^.{4}ftypavi[fs]/s, 'image/avif'],
  [/^BM.{4}\0{4}/s, 'image/bmp'],
  [/^(?:\xef\xbb\xbf)?\s*(?:<(?:\?|!--|!doctype svg)[^>]*>\s*)*<svg[\s>]/i, 'image/svg+xml'],
];

export const IMAGE_TYPES = SIGNATURES.map(([, type]) => type);

/** The media type of an image, or undefined for anything else. */
export function imageTypeIn(bytes: Buffer): string | undefined {
  const start = bytes.toString('latin1', 0, 2048);
  return SIGNATURES.find(([signature]) => signature.test(start))?.[1];
}
