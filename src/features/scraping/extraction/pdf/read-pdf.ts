import { linkAddress } from '../../../../platform/html/addresses.js';
import { PageTooComplex } from '../../../../platform/html/tree.js';
import { type DocumentMetadata, NO_METADATA, oneLine } from '../metadata/page-metadata.js';
import { type Read, readFragment, type ReadOptions, type Unreadable } from '../read-page.js';
import { type ParsedPdf, parsePdf } from './parse-pdf.js';
import { blocksOf, htmlOf, titleOf } from './pdf-layout.js';

/** What programs put in a PDF's title when its author gave none. */
const NO_TITLE =
  /^(?:untitled\b.*|about:blank|microsoft \w+ - .*|.*\.(?:docx?|dvi|indd|odt|pdf|pptx?|qxd|rtf|tex|xlsx?))$/i;

interface PdfFile extends ReadOptions {
  url: string;
  bytes: Uint8Array;
}

/** For a worker thread. */
export async function readPdf({ url, bytes, rawHtml }: PdfFile): Promise<Read | Unreadable> {
  try {
    const parsed = await parsePdf(bytes);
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

function metadataOf({ pages, links }: ParsedPdf, base: string): DocumentMetadata {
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
