import type { Provider } from './provider.js';

/** A run of text. Those that are not `words` (line breaks, indents, lines without a letter) are kept as they are. */
export interface Piece {
  text: string;
  words: boolean;
}

const BOUNDARIES = (['sentence', 'word', 'grapheme'] as const).map(
  (granularity) => new Intl.Segmenter('en', { granularity }),
);
const LOOKAHEAD = 50;

/** Cuts text into its lines, and lines over `limit` at the best boundary. The pieces add up to exactly the text. */
export function toPieces(text: string, limit: number): Piece[] {
  const pieces: Piece[] = [];
  for (let rest of text.split(/(\n+)/)) {
    while (rest) {
      const part = rest.slice(0, rest.length > limit ? lastBoundary(rest, limit) : limit);
      rest = rest.slice(part.length);
      const start = part.length - part.trimStart().length;
      const end = Math.max(part.trimEnd().length, start);
      for (const run of [part.slice(0, start), part.slice(start, end), part.slice(end)]) {
        if (run) pieces.push({ text: run, words: /\p{L}/u.test(run) });
      }
    }
  }
  return pieces;
}

function lastBoundary(text: string, limit: number): number {
  // Segmenting takes time by the length of the whole string, so it sees only what it needs.
  const window = text.slice(0, limit + LOOKAHEAD);
  for (const segmenter of BOUNDARIES) {
    const index = segmenter.segment(window).containing(limit)?.index;
    if (!index) continue;
    // A marker is never cut.
    const marker = window.slice(0, index).search(/<\/?\d{0,6}\/?$/);
    return marker > 0 ? marker : index;
  }
  const splitsPair = (text.codePointAt(limit - 1) ?? 0) > 0xffff;
  return splitsPair ? limit - 1 : limit;
}

/** Groups texts in order, leaving room for a blank line between them. */
export function toBatches(texts: string[], limits: Provider['limits']): string[][] {
  const batches: string[][] = [];
  let size = 0;
  for (const text of texts) {
    const last = batches.at(-1);
    size += text.length + 2;
    if (last && last.length < limits.texts && size <= limits.characters) {
      last.push(text);
    } else {
      batches.push([text]);
      size = text.length;
    }
  }
  return batches;
}

/** Puts each piece's translation in its place. `gap` goes between two that touch, as Chinese sentences do. */
export function assemble(pieces: Piece[], translations: ReadonlyMap<string, string>, gap: string): string {
  return pieces
    .map(
      ({ text, words }, at) =>
        (words && pieces[at - 1]?.words && !/^[,.;:<]/.test(text) ? gap : '') + (translations.get(text) ?? text),
    )
    .join('');
}
