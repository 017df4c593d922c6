import { gunzipSync } from 'node:zlib';
import { corpusHas, readCorpus as read } from '../support/corpus.js';

export const hasCorpus = corpusHas('pages', 'keywords', 'sentiment');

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
