/** A line of text, `y` points from the top of its page. A Buffer is Shift JIS, in a font that the PDF does not embed. */
export type PdfLine = [text: string | Buffer, y: number, size?: number];

const LATIN = '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>';
const JAPANESE = `<< /Type /Font /Subtype /Type0 /BaseFont /Ryumin-Light /Encoding /90ms-RKSJ-H /DescendantFonts [
  << /Type /Font /Subtype /CIDFontType0 /BaseFont /Ryumin-Light /FontDescriptor << /FontName /Ryumin-Light /Flags 6 >>
  /CIDSystemInfo << /Registry (Adobe) /Ordering (Japan1) /Supplement 2 >> >> ] >>`;
const hex = (bytes: number) => `<${'ab'.repeat(bytes)}>`;

/** Trailer entries that no empty password opens. */
export const ENCRYPTED = `/ID [${hex(16)} ${hex(16)}]
  /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O ${hex(32)} /U ${hex(32)} >>`;

/** `info`, `trailer` and `annotations` are in PDF's own syntax. */
export function pdf(pages: PdfLine[][], { info = '', trailer = '', annotations = '' } = {}) {
  const draw = ([text, y, size = 10]: PdfLine) =>
    `BT /${typeof text === 'string' ? 'L' : 'J'} ${size} Tf 72 ${792 - y} Td <${(typeof text === 'string' ? Buffer.from(text, 'latin1') : text).toString('hex')}> Tj ET`;
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, n) => `${4 + 2 * n} 0 R`).join(' ')}]
      /MediaBox [0 0 612 792] /Resources << /Font << /L ${LATIN} /J ${JAPANESE} >> >> >>`,
    `<< ${info} >>`,
    ...pages.flatMap((lines, n) => {
      const stream = lines.map(draw).join('\n');
      return [
        `<< /Type /Page /Parent 2 0 R /Contents ${5 + 2 * n} 0 R /Annots [${annotations}] >>`,
        `<< /Length ${stream.length} >>\nstream\n${stream}\nendstream`,
      ];
    }),
  ];
  let file = '%PDF-1.4\n';
  let index = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [n, object] of objects.entries()) {
    index += `${String(file.length).padStart(10, '0')} 00000 n \n`;
    file += `${n + 1} 0 obj\n${object}\nendobj\n`;
  }
  const end = `trailer << /Size ${objects.length + 1} /Root 1 0 R /Info 3 0 R ${trailer} >>\nstartxref\n${file.length}\n%%EOF`;
  return Buffer.from(file + index + end, 'latin1');
}
