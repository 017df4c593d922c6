// The program that parses one PDF. See `parsePdf`.
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { Worker } from 'node:worker_threads';
import { getDocument } from 'pdfjs-dist/legacy/build/pdf.mjs';
import type { Unreadable } from '../read-page.js';
import { MAX_MEMORY_MIB, MAX_SECONDS, type ParsedPdf } from './parse-pdf.js';
import { linesOf } from './pdf-layout.js';

const MAX_PAGES = 2000;
const PACKAGE = dirname(createRequire(import.meta.url).resolve('pdfjs-dist/package.json'));
const OPTIONS = {
  // The tables of the standard Chinese, Japanese and Korean encodings.
  cMapUrl: `${PACKAGE}/cmaps/`,
  standardFontDataUrl: `${PACKAGE}/standard_fonts/`,
  isEvalSupported: false,
  verbosity: 0,
};

/** It has a thread of its own, because pdf.js may never yield. It also ends a process whose parent has died. */
const WATCHDOG = `setInterval(() => {
  const isOver = process.memoryUsage.rss() > ${MAX_MEMORY_MIB} * 2 ** 20 || process.uptime() > ${MAX_SECONDS};
  if (isOver) process.kill(process.pid, 'SIGKILL');
}, 50);`;

async function parse(bytes: Uint8Array): Promise<ParsedPdf | Unreadable> {
  // pdf.js refuses a Buffer.
  const pdf = await getDocument({ data: new Uint8Array(bytes), ...OPTIONS }).promise;
  if (pdf.numPages > MAX_PAGES)
    return { unreadable: 'too_complex', message: `The PDF has more than ${MAX_PAGES} pages.` };
  const { Title, Author, Subject, Language } = (await pdf.getMetadata()).info as ParsedPdf['info'];
  const parsed: ParsedPdf = { pages: [], links: new Set(), info: { Title, Author, Subject, Language } };
  for (let number = 1; number <= pdf.numPages; number++) {
    const page = await pdf.getPage(number);
    parsed.pages.push(linesOf((await page.getTextContent()).items.filter((item) => 'str' in item)));
    for (const { url } of (await page.getAnnotations()) as { url?: string }[]) if (url) parsed.links.add(url);
    page.cleanup();
  }
  return parsed;
}

function asUnreadable(error: unknown): Unreadable {
  const { name, message } = error as Error;
  if (name === 'PasswordException') {
    return { unreadable: 'pdf_encrypted', message: 'The PDF is encrypted, and needs a password to open.' };
  }
  // pdf.js reports every fault in a file by one of these two.
  if (name !== 'InvalidPDFException' && name !== 'UnknownErrorException') throw error;
  const cause = message.slice(0, 200).toWellFormed();
  return { unreadable: 'pdf_broken', message: `The PDF is damaged and cannot be read: ${cause}` };
}

new Worker(WATCHDOG, { eval: true }).unref();
process.once('message', (bytes: Uint8Array) => {
  void parse(bytes)
    .catch(asUnreadable)
    .then((answer) => process.send?.(answer));
});
