import { isUtf8 } from 'node:buffer';
import { decodeBuffer } from 'encoding-sniffer';

/** Turns a downloaded or uploaded document into text, by the encoding rules that browsers follow. */
export function decodeText(bytes: Uint8Array, contentType: string | undefined): string {
  // Blank lines before an XML declaration would hide it from the sniffer.
  const start = bytes.findIndex((byte) => byte !== 0x0a && byte !== 0x0d && byte !== 0x20 && byte !== 0x09);
  const body = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).subarray(
    bytes[start] === 0x3c && bytes[start + 1] === 0x3f ? start : 0,
  );
  return decodeBuffer(body, {
    transportLayerEncodingLabel: /;\s*charset\s*=\s*["']?([^\s;,"']+)/i.exec(contentType ?? '')?.[1],
    defaultEncoding: isUtf8(body) ? 'utf-8' : 'windows-1252',
  });
}
