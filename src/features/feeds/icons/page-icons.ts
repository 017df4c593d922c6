import { decodeText } from '../../../platform/html/decode.js';
import { iconsOfPage } from '../parsing/web-page.js';

/** Runs in a worker thread. */
export function pageIcons({
  bytes,
  url,
  contentType,
}: {
  bytes: Uint8Array;
  url: string;
  contentType?: string;
}): string[] {
  return iconsOfPage(decodeText(bytes, contentType), url);
}
