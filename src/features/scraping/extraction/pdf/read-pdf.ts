import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { getDocumentProxy } from 'unpdf';
import { linkAddress } from '../../../../platform/html/addresses.js';
import { PageTooComplex } from '../../../../platform/html/tree.js';
import { type DocumentMetadata, NO_METADATA, oneLine } from '../metadata/page-metadata.js';
import { type Read, readFragment, type ReadOptions, type Unreadable } from '../read-page.js';
import { blocksOf, htmlOf, type Line, linesOf, titleOf } from './pdf-layout.js';

const MAX_PAGES = 2000;
/** unpdf leaves out the tables of the standard Chinese, Japanese and Korean encodings. */
const CMAPS = `${dirname(createRequire(import.meta.url).resolve('pdfjs-dist/package.json'))}/cmaps/`;
/** What programs put in a PDF's title when its author gave none. */
const NO_TITLE =
  /^(?:untitled\b.*|about:blank|microsoft \w+ - .*|.*\.(?:docx?|dvi|indd|odt|pdf|pptx?|qxd|rtf|tex|xlsx?))$/i;

interface PdfFile extends ReadOptions {
  url: string;
  bytes: Uint8Array;
}

interface Parsed {
  pages: Line[][];
  links: Set<string>;
  info: Partial<Record<string, unknown>>;
}

/** For a worker thread. Only the threads that read a PDF load this module, and pdf.js with it. */
export async function readPdf({ url, bytes, rawHtml }: PdfFile): Promise<Read | Unreadable> {
  try {
    const parsed = await parse(bytes).catch(asUnreadable);
    if ('unreadable' in parsed) return parsed;
    const blocks = blocksOf(parsed.pages);
    if (blocks.length === 0) {
      const message = 'The PDF has no text. It is probably a scan, and Feedlog does not recognise text in images.';
      return { unreadable: 'pdf_no_text', message };
    }
    const { Title, Author, Subject, Language } = parsed.info;
    const headings = blocks.flatMap(({ level, text }) => (level ? { level, text } : []));
    const declared = textOf(Title)?.replace(NO_TITLE, '');
    const content = await readFragment(blocks.map(htmlOf).join(''), url, textOf(Language) ?? undefined);
    return {
      ...content,
      title: declared || titleOf(blocks),
      author: textOf(Author),
      metadata: { ...metadataOf(parsed, url), description: textOf(Subject), headings },
      ...(rawHtml && { rawHtml: content.html }),
    };
  } catch (error) {
    if (error instanceof PageTooComplex) return { unreadable: 'too_complex', message: error.message };
    throw error;
  }
}

async function parse(bytes: Uint8Array): Promise<Parsed> {
  // pdf.js refuses a Buffer, and prints its warnings unless `verbosity` is 0.
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { cMapUrl: CMAPS, verbosity: 0 });
  try {
    if (pdf.numPages > MAX_PAGES) throw new PageTooComplex(`The PDF has more than ${MAX_PAGES} pages.`);
    const parsed: Parsed = { pages: [], links: new Set(), info: (await pdf.getMetadata()).info as Parsed['info'] };
    for (let number = 1; number <= pdf.numPages; number++) {
      const page = await pdf.getPage(number);
      parsed.pages.push(linesOf((await page.getTextContent()).items.filter((item) => 'str' in item)));
      for (const { url } of (await page.getAnnotations()) as { url?: string }[]) if (url) parsed.links.add(url);
      page.cleanup();
    }
    return parsed;
  } finally {
    await pdf.destroy();
  }
}

function asUnreadable(error: unknown): Unreadable {
  if (!(error instanceof Error) || error instanceof PageTooComplex) throw error;
  if (error.name === 'PasswordException') {
    return { unreadable: 'pdf_encrypted', message: 'The PDF is encrypted, and needs a password to open.' };
  }
  // pdf.js reports every fault in a file by one of these two.
  if (error.name !== 'InvalidPDFException' && error.name !== 'UnknownErrorException') throw error;
  return { unreadable: 'pdf_broken', message: `The PDF is damaged and cannot be read: ${oneLine(error.message)}` };
}

function metadataOf({ pages, links }: Parsed, base: string): DocumentMetadata {
  const addresses = [...links].flatMap((link) => linkAddress(link, base) ?? []);
  return {
    ...NO_METADATA,
    links: addresses.map((url) => ({ url, text: '', rel: null })),
    pages: pages.length,
    pagesWithoutText: pages.flatMap((lines, index) => (lines.length === 0 ? index + 1 : [])),
  };
}

function textOf(value: unknown): string | null {
  return (typeof value === 'string' && oneLine(value)) || null;
}
