import { stemmer } from 'stemmer';

export const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;

const harmonicMean = (a: number, b: number) => (a + b === 0 ? 0 : (2 * a * b) / (a + b));

const wordsOf = (text: string): string[] => text.match(/[\p{L}\p{N}_]+/gu) ?? [];

/** The items that both lists have, counting repeats. */
function countMatches(found: string[], expected: string[]): number {
  const unmatched = new Map<string, number>();
  for (const item of expected) unmatched.set(item, (unmatched.get(item) ?? 0) + 1);
  let matches = 0;
  for (const item of found) {
    const left = unmatched.get(item) ?? 0;
    if (left > 0) matches++;
    unmatched.set(item, left - 1);
  }
  return matches;
}

/** F1 over lower-case words in any order. Two empty texts agree. */
export function wordF1(found: string, expected: string): number {
  const [foundWords, expectedWords] = [wordsOf(found.toLowerCase()), wordsOf(expected.toLowerCase())];
  const total = foundWords.length + expectedWords.length;
  return total === 0 ? 1 : (2 * countMatches(foundWords, expectedWords)) / total;
}

function shingles(text: string): string[] {
  const words = wordsOf(text);
  const length = words.length === 0 ? 0 : Math.max(1, words.length - 3);
  return Array.from({ length }, (_, start) => words.slice(start, start + 4).join(' '));
}

/** Precision and recall over runs of four words; NaN where there is no text to divide by. */
export function textOverlap(found: string, expected: string) {
  const [foundRuns, expectedRuns] = [shingles(found), shingles(expected)];
  const matches = countMatches(foundRuns, expectedRuns);
  return { precision: matches / foundRuns.length, recall: matches / expectedRuns.length };
}

export function textF1(pages: ReturnType<typeof textOverlap>[]): number {
  const average = (key: 'precision' | 'recall') => mean(pages.map((page) => page[key]).filter(Number.isFinite));
  return harmonicMean(average('precision'), average('recall'));
}

export function distinctStems(phrases: string[]): string[] {
  const words = phrases.map((phrase) => phrase.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []);
  return [...new Set(words.map((phrase) => phrase.map(stemmer).join(' ')))];
}

export function keywordF1(found: string[], expected: string[]): number {
  const labels = distinctStems(expected);
  const hits = distinctStems(found)
    .slice(0, 10)
    .filter((phrase) => labels.includes(phrase)).length;
  return harmonicMean(hits / 10, hits / labels.length);
}

export function pearson(xs: number[], ys: number[]): number {
  const covariance = (a: number[], b: number[]) => mean(a.map((value, i) => value * b[i]!)) - mean(a) * mean(b);
  return covariance(xs, ys) / Math.sqrt(covariance(xs, xs) * covariance(ys, ys));
}
