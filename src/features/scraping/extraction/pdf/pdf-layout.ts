import { escapeUTF8 } from 'entities';
import { singleSpaced, withoutControls } from '../../../../platform/html/characters.js';

/** A run of characters as pdf.js gives it. `transform` ends with its position, in points from the bottom left. */
export interface TextRun {
  str: string;
  transform: number[];
  width: number;
  height: number;
  hasEOL: boolean;
}

export interface Line {
  text: string;
  left: number;
  right: number;
  baseline: number;
  /** Of the font that most of it is set in. */
  size: number;
}

/** A paragraph, or a heading of `level` 1 to 3. */
export interface Block {
  level?: number;
  page: number;
  size: number;
  /** It has a line break wherever the author made one, and none where the text only wrapped. */
  text: string;
}

const HEADING_RATIO = 1.15;
const LONGEST_HEADING = 200;
/** A gap of this many times the usual one between lines begins a paragraph. */
const PARAGRAPH_GAP = 1.25;
/** In font sizes. Lines that are further apart than double spacing are never one paragraph. */
const WIDEST_SPACING = 2.4;
/** A line that fills this much of its paragraph's width was wrapped. */
const WRAPPED_FILL = 0.75;
/** In font sizes. Shorter lines are code, verse or an address. */
const NARROWEST_COLUMN = 12;
const LIST_MARK = /^(?:[•◦▪‣●■*–-]|\d{1,3}[.)]|\(\w{1,3}\)) /;
const UNSPACED_SCRIPT = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}、。，]$/u;

export function linesOf(runs: TextRun[]): Line[] {
  const lines: TextRun[][] = [[]];
  for (const run of runs) {
    // pdf.js marks no end of a line where the text also jumps sideways.
    const before = lines.at(-1)?.findLast(({ height }) => height > 0);
    const drop = (before?.transform[5] ?? 0) - (run.transform[5] ?? 0);
    if (before && run.height > 0 && isUpright(run) && Math.abs(drop) > Math.max(before.height, run.height) * 0.9)
      lines.push([]);
    lines.at(-1)?.push(run);
    if (run.hasEOL) lines.push([]);
  }
  return lines.flatMap((line) => {
    const shown = line.filter(({ str }) => str.trim() !== '');
    const [first, last] = [shown[0], shown.at(-1)];
    const text = singleSpaced(withoutControls(line.map(({ str }) => str).join(''))).toWellFormed();
    if (!first || !last || text === '') return [];
    const longest = shown.reduce((a, b) => (b.str.length > a.str.length ? b : a));
    const [left, right] = [first.transform[4] ?? 0, (last.transform[4] ?? 0) + last.width];
    return { text, left, right, baseline: longest.transform[5] ?? 0, size: rounded(longest.height) };
  });
}

/** A PDF only places characters, so its paragraphs and headings are told from gaps and font sizes. */
export function blocksOf(pages: Line[][]): Block[] {
  const all = pages.flat();
  const bodySize = commonest(all.map(({ size, text }) => [size, text.length]));
  const gaps = pages.flatMap((lines) => lines.slice(1).map((line, index) => gapBetween(lines[index] ?? line, line)));
  const spacing = Math.min(commonest(gaps.filter((gap) => gap > 0).map((gap) => [rounded(gap), 1])), WIDEST_SPACING);
  const compounds = new Set(all.flatMap(({ text }) => text.toLowerCase().match(/(?<!\p{L})\p{L}+-\p{L}+/gu) ?? []));
  const paragraphs: Block[] = [];
  let last: Line | undefined;
  for (const [page, onPage] of pages.entries()) {
    for (const lines of paragraphsOf(onPage, spacing)) {
      const [first, before, text] = [lines[0] as Line, paragraphs.at(-1), joined(lines, compounds)];
      const beginsColumn = first === onPage[0] || gapBetween(last ?? first, first) < 0;
      if (before && last && beginsColumn && goesOn(last, first))
        before.text = before.text.slice(0, -last.text.length) + wrapped(last.text, text, compounds) + text;
      else paragraphs.push({ page, size: first.size, text });
      last = lines.at(-1);
    }
  }
  const isHeading = ({ size, text }: Block): boolean =>
    size >= bodySize * HEADING_RATIO && text.length <= LONGEST_HEADING;
  const sizes = [...new Set(paragraphs.filter(isHeading).map(({ size }) => size))].sort((a, b) => b - a);
  return paragraphs.map((block) =>
    isHeading(block)
      ? { ...block, level: Math.min(sizes.indexOf(block.size) + 1, 3), text: singleSpaced(block.text) }
      : block,
  );
}

/** The heading in the largest font on the first page that has text. */
export function titleOf(blocks: Block[]): string | null {
  const opening = blocks.filter(({ page, level }) => level && page === blocks[0]?.page);
  return opening.toSorted((a, b) => b.size - a.size)[0]?.text ?? null;
}

export function htmlOf({ level, text }: Block): string {
  const tag = level ? `h${level}` : 'p';
  return `<${tag}>${escapeUTF8(text).replaceAll('\n', '<br>')}</${tag}>`;
}

function isUpright({ transform }: TextRun): boolean {
  return transform[1] === 0;
}

function paragraphsOf(lines: Line[], spacing: number): Line[][] {
  const paragraphs: Line[][] = [];
  for (const [index, line] of lines.entries()) {
    const before = lines[index - 1];
    if (before && continues(before, line, spacing)) paragraphs.at(-1)?.push(line);
    else paragraphs.push([line]);
  }
  return paragraphs;
}

function continues(before: Line, line: Line, spacing: number): boolean {
  const gap = gapBetween(before, line);
  const isIndented = line.left > before.left + line.size / 2 && /[.!?:”"。]$/.test(before.text);
  return (
    before.size === line.size && gap >= 0 && gap <= spacing * PARAGRAPH_GAP && !isIndented && !LIST_MARK.test(line.text)
  );
}

/** Whether a sentence runs on from the end of a page or a column into the next. */
function goesOn(last: Line, first: Line): boolean {
  return (
    last.size === first.size &&
    /[\p{L},-]$/u.test(last.text) &&
    /^\p{Ll}/u.test(first.text) &&
    !LIST_MARK.test(first.text)
  );
}

function joined(lines: Line[], compounds: Set<string>): string {
  const edge = lines.reduce((furthest, { right }) => Math.max(furthest, right), -Infinity);
  const parts = lines.map(({ text, left, right, size }, index) => {
    const next = lines[index + 1]?.text;
    if (next === undefined) return text;
    if (right - left < Math.max((edge - left) * WRAPPED_FILL, size * NARROWEST_COLUMN)) return `${text}\n`;
    return wrapped(text, next, compounds);
  });
  return parts.join('');
}

/** A line as it goes before the next. A hyphen at its end is dropped, unless the document writes that word with one elsewhere. */
function wrapped(text: string, next: string, compounds: Set<string>): string {
  const [start, end] = [/(?<!\p{L})\p{L}+-$/u.exec(text)?.[0], /^\p{Ll}+/u.exec(next)?.[0]];
  if (start) return end && !compounds.has((start + end).toLowerCase()) ? text.slice(0, -1) : text;
  return UNSPACED_SCRIPT.test(text) ? text : `${text} `;
}

/** In font sizes. It is negative where a new column begins. */
function gapBetween(upper: Line, lower: Line): number {
  return (upper.baseline - lower.baseline) / (lower.size || 1);
}

function commonest(weighted: [value: number, weight: number][]): number {
  const totals = new Map<number, number>();
  for (const [value, weight] of weighted) totals.set(value, (totals.get(value) ?? 0) + weight);
  return [...totals].sort((a, b) => b[1] - a[1])[0]?.[0] ?? 0;
}

function rounded(value: number): number {
  return Math.round(value * 10) / 10;
}
