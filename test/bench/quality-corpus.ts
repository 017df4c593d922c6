import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { gunzipSync } from 'node:zlib';

export const corpusDir = resolve(process.env.CORPUS_DIR ?? '../shared');

export const hasCorpus = ['pages', 'keywords', 'sentiment'].every((set) => existsSync(join(corpusDir, set)));

const read = (path: string) => readFileSync(join(corpusDir, path));

function readLines<Item>(path: string): Item[] {
  const lines = read(path).toString().trim().split('\n');
  return lines.map((line) => JSON.parse(line));
}

export function readPages() {
  const truth: Record<string, { url: string; articleBody: string }> = JSON.parse(read('pages/truth.json').toString());
  return Object.entries(truth).map(([id, page]) => ({
    ...page,
    html: gunzipSync(read(`pages/${id}.html.gz`)).toString(),
  }));
}

export const readArticles = () => readLines<{ title: string; text: string; keywords: string[] }>('keywords/docs.jsonl');

export const readSentences = () => readLines<{ text: string; score: number }>('sentiment/items.jsonl');
