import { isUtf8 } from 'node:buffer';
import { decodeBuffer } from 'encoding-sniffer';

/** What servers say by default, whatever a document is in. */
const DEFAULT_LABEL = /^(?:iso[-_]?8859-?1|latin1|(?:windows-|cp)1252|(?:us-)?ascii)$/i;

/** Turns a downloaded or uploaded document into text, by browsers' rules, except that UTF-8 outranks a default label. */
export function decodeText(bytes: Uint8Array, contentType: string | undefined): string {
  // Blank lines before an XML declaration would hide it from the sniffer.
  const start = bytes.findIndex((byte) => byte !== 0x0a && byte !== 0x0d && byte !== 0x20 && byte !== 0x09);
  const body = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).subarray(
    bytes[start] === 0x3c && bytes[start + 1] === 0x3f ? start : 0,
  );
  const unlabelled = isUtf8(body) ? 'utf-8' : 'windows-1252';
  return decodeBuffer(body, {
    transportLayerEncodingLabel: hasDefaultLabel(contentType) ? unlabelled : labelOf(contentType),
    defaultEncoding: unlabelled,
  });
}

export function hasDefaultLabel(contentType: string | undefined): boolean {
  return DEFAULT_LABEL.test(labelOf(contentType) ?? '');
}

function labelOf(contentType = ''): string | undefined {
  return /;\s*charset\s*=\s*["']?([^\s;,"']+)/i.exec(contentType)?.[1];
}
