import stopWords from 'stopwords-iso' with { type: 'json' };
import { type Candidate, LONGEST_PHRASE } from './candidates.js';

export function stopWordCandidates(text: string, language: string): Candidate[] {
  const stops = new Set((stopWords as Partial<Record<string, string[]>>)[language]);
  const candidates: Candidate[] = [];
  let run: Candidate = [];
  let position = 0;
  for (const line of text.split('\n')) {
    for (const { segment, isWordLike } of new Intl.Segmenter(language, { granularity: 'word' }).segment(`${line}.`)) {
      if (segment === ' ') continue;
      const stem = segment.toLowerCase();
      const wanted = isWordLike && !stops.has(stem);
      if (run.length > 0 && (!wanted || run.length === LONGEST_PHRASE)) {
        candidates.push(run);
        run = [];
      }
      if (wanted) run.push({ text: segment, stem, position });
      position++;
    }
  }
  return candidates;
}
