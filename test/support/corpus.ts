import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

/** Public test data, which is kept outside the project. */
export const corpusDir = resolve(process.env.CORPUS_DIR ?? '../shared');

export const corpusHas = (...sets: string[]) => sets.every((set) => existsSync(join(corpusDir, set)));

export const readCorpus = (path: string) => readFileSync(join(corpusDir, path));
