import { PageError } from './page-error.js';

const PAGE = /^(text\/(html|plain|markdown)|application\/xhtml\+xml)$/;
// Servers also send PDFs under types that only ask a browser to save them.
const PDF = /^application\/(x-)?pdf$/;
const DOWNLOAD = /^((application|binary)\/octet-stream|application\/(x-|force-)?download)$/;
// Content types that are too vague to trust, for which the body's first bytes decide.
const VAGUE = /^([^/]*|\*\/\*|(application|text)\/xml)$/;
const HTML = /<(!doctype html|html|head|body)[\s>]/i;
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
  return PAGE.test(type) || VAGUE.test(type) || mayBePdf(type);
}

export function mayBePdf(contentType: string | undefined): boolean {
  return isPdfType(contentType) || DOWNLOAD.test(mediaType(contentType));
}

export function isPdfType(contentType: string | undefined): boolean {
  return PDF.test(mediaType(contentType));
}

/** The bytes count for more than the type, since a site may answer with its login page under the type of the file. */
export function isPdf(bytes: Buffer, contentType: string | undefined): boolean {
  const start = bytes.toString('latin1', 0, SNIFFED_BYTES);
  return start.startsWith('%PDF-') || (isPdfType(contentType) && !HTML.test(start));
}

/** Throws `not_a_page` if the Content-Type rules out a web page, plain text or a PDF. */
export function checkPageType(contentType: string | undefined): void {
  if (mayBePage(contentType)) return;
  const type = mediaType(contentType);
  throw notAPage(`${type.startsWith('image/') ? 'an image' : 'a file'} (${type.slice(0, 100)})`);
}

/** Throws `not_a_page` for a file that was served as a page, or with no useful type. */
export function checkPageBytes(bytes: Buffer, contentType = ''): void {
  const start = bytes.toString('latin1', 0, SNIFFED_BYTES);
  const isUtf16 = /^(\xff\xfe|\xfe\xff)/.test(start) || /utf-?16/i.test(contentType);
  if (HTML.test(start) || isUtf16) return;
  if (start.includes('\0')) throw notAPage('an image or another binary file');
  if (mediaType(contentType).endsWith('/xml')) throw notAPage('an XML document');
}
