import { PageError } from './page-error.js';

const PAGE = /^(text\/(html|plain|markdown)|application\/xhtml\+xml)$/;
// Content types that are too vague to trust, for which the body's first bytes decide.
const VAGUE = /^([^/]*|\*\/\*|(application|binary)\/octet-stream|(application|text)\/xml)$/;
const SNIFFED_BYTES = 1024;

function mediaType(contentType = ''): string {
  return contentType
    .replace(/[;,].*/, '')
    .trim()
    .toLowerCase();
}

function notAPage(what: string): PageError {
  return new PageError('not_a_page', `The address holds ${what}, not a web page.`);
}

export function mayBePage(contentType: string | undefined): boolean {
  const type = mediaType(contentType);
  return PAGE.test(type) || VAGUE.test(type);
}

/** Throws `not_a_page` if the Content-Type rules out a web page or plain text. */
export function checkPageType(contentType: string | undefined): void {
  if (mayBePage(contentType)) return;
  const type = mediaType(contentType);
  if (type === 'application/pdf') throw notAPage('a PDF');
  throw notAPage(`${type.startsWith('image/') ? 'an image' : 'a file'} (${type.slice(0, 100)})`);
}

/** Throws `not_a_page` for a file that was served as a page, or with no useful type. */
export function checkPageBytes(bytes: Buffer, contentType = ''): void {
  const start = bytes.toString('latin1', 0, SNIFFED_BYTES);
  if (start.startsWith('%PDF-')) throw notAPage('a PDF');
  const isHtml = /<(!doctype html|html|head|body)[\s>]/i.test(start);
  const isUtf16 = /^(\xff\xfe|\xfe\xff)/.test(start) || /utf-?16/i.test(contentType);
  if (isHtml || isUtf16) return;
  if (start.includes('\0')) throw notAPage('an image or another binary file');
  if (mediaType(contentType).endsWith('/xml')) throw notAPage('an XML document');
}
