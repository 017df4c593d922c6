import { stemmer } from 'stemmer';
import model from 'wink-eng-lite-web-model';
import winkNlp from 'wink-nlp';
import { type Candidate, LONGEST_PHRASE } from './candidates.js';

const nlp = winkNlp(model, ['sbd', 'pos']);

/** Runs of nouns and adjectives that end in a noun. */
export function englishCandidates(text: string): Candidate[] {
  const tokens = nlp.readDoc(text).tokens();
  const values = tokens.out();
  const tags = tokens.out(nlp.its.pos);
  const candidates: Candidate[] = [];
  let run: Candidate = [];
  let nouns = 0;
  const endRun = (): void => {
    if (nouns > 0) candidates.push(run.slice(Math.max(0, nouns - LONGEST_PHRASE), nouns));
    run = [];
    nouns = 0;
  };
  values.forEach((value, position) => {
    const tag = tags[position];
    if ((tag !== 'NOUN' && tag !== 'PROPN' && tag !== 'ADJ') || value.length < 2) return endRun();
    run.push({ text: value, stem: stemmer(value), position });
    if (tag !== 'ADJ') nouns = run.length;
  });
  endRun();
  return candidates;
}
