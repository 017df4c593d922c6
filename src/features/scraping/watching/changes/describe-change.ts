import { diffArrays } from 'diff';
import { type Diff, diffTexts } from '../../../../platform/history/text-diff.js';
import { escapeText, singleSpaced } from '../../../../platform/html/characters.js';
import { isAnotherDay, withoutClocks } from './clocks.js';

export interface Change {
  /** The first difference in a few words, such as "$20 → $18". */
  summary: string;
  /** The lines that changed, with `del` and `ins`, each run of them after the line that comes before it. */
  html: string;
}

interface Line {
  text: string;
  /** What is compared. */
  stable: string;
}

/** Lines that were replaced by others. Either list may be empty. */
interface Hunk {
  context: string | undefined;
  removed: string[];
  added: string[];
}

/** The most lines that a diff may add and remove. Its cost grows with the square of this. */
const MAX_EDITS = 1000;
/** A price such as $19.99 is one word here, so that it is shown whole. */
const WORD = /\s+|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[^\s\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]+/gu;
const LONGEST_CONTEXT = 120;
const LONGEST_SUMMARY_PART = 60;

/** How a watched text differs from its baseline. Undefined if it does not, or only by its clocks and counters. */
export function describeChange(before: string, after: string, now: number): Change | undefined {
  const hunks = hunksOf(before, after, now);
  if (hunks.length === 0) return undefined;
  const diffs = diffTexts(
    hunks.map(({ removed, added }) => [removed.join('\n'), added.join('\n')]),
    WORD,
  ).map(withRunsJoined);
  const html = diffs.map((diff, at) => contextHtml(hunks[at]?.context) + diffHtml(diff)).join('<hr>');
  return { summary: summaryOf(diffs), html };
}

function hunksOf(before: string, after: string, now: number): Hunk[] {
  const linesOf = (text: string): Line[] =>
    text.split('\n').flatMap((line) => (line === '' ? [] : { text: line, stable: withoutClocks(line, now) }));
  const [old, current] = [linesOf(before), linesOf(after)];
  // A selector that picks nothing but a time or a counter was chosen to watch it.
  const isAllClocks = current.every(({ stable }) => !/[\p{L}\p{N}]/u.test(stable));
  for (const line of current) if (isAllClocks || isAnotherDay(line.text, now)) line.stable = line.text;

  const comparator = (a: Line, b: Line): boolean => a.text === b.text || a.stable === b.stable;
  const changes = diffArrays(old, current, { comparator, maxEditLength: MAX_EDITS });
  const textsOf = (lines: Line[]): string[] => lines.map(({ text }) => text);
  if (!changes) return [{ context: undefined, removed: textsOf(old), added: textsOf(current) }];
  const hunks: Hunk[] = [];
  let hunk: Hunk | undefined;
  let context: string | undefined;
  for (const { added, removed, value } of changes) {
    if (added || removed) {
      if (!hunk) hunks.push((hunk = { context, removed: [], added: [] }));
      hunk[added ? 'added' : 'removed'] = textsOf(value);
    } else [hunk, context] = [undefined, value.at(-1)?.text];
  }
  return hunks;
}

/** A rewritten phrase reads as one removal and one addition, and not word against word. */
function withRunsJoined(diff: Diff): Diff {
  const joined: Diff = [];
  let run = { removed: '', added: '' };
  const endRun = (): void => {
    for (const op of ['removed', 'added'] as const) if (run[op].trim()) joined.push({ op, text: run[op] });
    run = { removed: '', added: '' };
  };
  for (const [at, { op, text }] of diff.entries()) {
    if (op !== 'same') run[op] += text;
    else if (text.trim() === '' && at > 0 && at < diff.length - 1)
      run = { removed: run.removed + text, added: run.added + text };
    else {
      endRun();
      joined.push({ op, text });
    }
  }
  endRun();
  return joined;
}

function shortened(text: string, length: number): string {
  const line = singleSpaced(text);
  return line.length > length
    ? `${line
        .slice(0, length - 1)
        .toWellFormed()
        .trimEnd()}…`
    : line;
}

const contextHtml = (line: string | undefined): string =>
  line ? `<p>${escapeText(shortened(line, LONGEST_CONTEXT))}</p>` : '';

function diffHtml(diff: Diff): string {
  const pieces = diff.map(({ op, text }, at) => {
    const html = escapeText(text).replaceAll('\n', '<br>');
    if (op === 'same') return html;
    // The space keeps the old and the new words apart for search, and for rules.
    return op === 'removed' ? `<del>${html}</del>${diff[at + 1]?.op === 'added' ? ' ' : ''}` : `<ins>${html}</ins>`;
  });
  return `<p>${pieces.join('')}</p>`;
}

/** Leaves out a mark that ends both texts, as the full stop does in "$20." and "$18.". */
function replacement(before: string, after: string): string {
  const endsAlike = /[.,;:!?]$/.test(before) && before.at(-1) === after.at(-1);
  return (endsAlike ? [before.slice(0, -1), after.slice(0, -1)] : [before, after]).join(' → ');
}

function summaryOf(diffs: Diff[]): string {
  const edits = diffs.flatMap((diff) =>
    diff.flatMap(({ op, text }, at) => {
      const [short, next] = [shortened(text, LONGEST_SUMMARY_PART), diff[at + 1]];
      if (op === 'added') return diff[at - 1]?.op === 'removed' ? [] : `added “${short}”`;
      if (op === 'same') return [];
      return next?.op === 'added'
        ? replacement(short, shortened(next.text, LONGEST_SUMMARY_PART))
        : `removed “${short}”`;
    }),
  );
  const [first = 'its layout changed', ...others] = new Set(edits);
  return others.length === 0 ? first : `${first}, and ${others.length} more`;
}
