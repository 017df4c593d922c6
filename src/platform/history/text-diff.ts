import { diffArrays } from 'diff';

/** The most words that one diff may add and remove. Its cost grows with the square of this. */
const MAX_EDITS = 1000;
/** For all the diffs of one page. */
const BUDGET_MS = 1000;

/** A tag, a run of spaces, a character of a script without spaces, a word, or any other character. */
const TOKEN = /<[^<>]*>|\s+|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{L}\p{N}\p{M}]+|./gsu;

/** All but the `added` pieces make the old text, and all but the `removed` ones the new. */
export type Diff = { op: 'same' | 'removed' | 'added'; text: string }[];

/** Runs in a worker. A diff that would cost too much gives the whole old text as removed, and the new as added. */
export function diffTexts(pairs: [before: string, after: string][], token = TOKEN): Diff[] {
  const deadline = Date.now() + BUDGET_MS;
  return pairs.map(([before, after]) => {
    const timeout = deadline - Date.now();
    const changes =
      timeout > 0 &&
      diffArrays(before.match(token) ?? [], after.match(token) ?? [], { maxEditLength: MAX_EDITS, timeout });
    const whole = [
      { removed: true, added: false, value: [before] },
      { removed: false, added: true, value: [after] },
    ];
    return (changes || whole)
      .map(({ added, removed, value }): Diff[number] => ({
        op: added ? 'added' : removed ? 'removed' : 'same',
        text: value.join(''),
      }))
      .filter(({ text }) => text !== '');
  });
}
