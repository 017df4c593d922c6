import { escapeUTF8 } from 'entities';

const OPENING_FENCE = /^(`{3,})[^`]*$/;
const CLOSING_FENCE = /^`+$/;

/** Markdown's marks stay text. A fenced block of code becomes a `pre`, which keeps its indentation and is no prose to the stages. */
export function plainTextAsHtml(text: string): string {
  const lines = text.split(/\r\n?|\n/);
  let [html, done] = ['', 0];
  let open: { at: number; fence: string } | undefined;
  for (const [at, written] of lines.entries()) {
    const line = written.trim();
    if (!open) {
      const fence = OPENING_FENCE.exec(line)?.[1];
      if (fence) open = { at, fence };
    } else if (CLOSING_FENCE.test(line) && line.length >= open.fence.length) {
      html += `${paragraphsOf(lines.slice(done, open.at))}<pre>${escapeUTF8(lines.slice(open.at, at + 1).join('\n'))}</pre>`;
      [open, done] = [undefined, at + 1];
    }
  }
  return html + paragraphsOf(lines.slice(done));
}

function paragraphsOf(lines: string[]): string {
  return lines
    .map((line) => escapeUTF8(line.trim()))
    .join('\n')
    .split(/\n{2,}/)
    .filter((paragraph) => paragraph.trim())
    .map((paragraph) => `<p>${paragraph.trim().replaceAll('\n', '<br>')}</p>`)
    .join('');
}
