import { createHash } from 'node:crypto';
import { gunzipSync } from 'node:zlib';
import { corpusHas, readCorpus as read } from '../support/corpus.js';

export const hasCorpus = corpusHas('pages', 'page-types', 'keywords', 'sentiment');

function readLines<Item>(path: string): Item[] {
  const bytes = path.endsWith('.gz') ? gunzipSync(read(path)) : read(path);
  const lines = bytes.toString().trim().split('\n');
  return lines.map((line) => JSON.parse(line));
}

export function readPages() {
  const truth: Record<string, { url: string; articleBody: string }> = JSON.parse(read('pages/truth.json').toString());
  return Object.entries(truth).map(([id, page]) => ({
    ...page,
    html: gunzipSync(read(`pages/${id}.html.gz`)).toString(),
  }));
}

/** In the order of their ids' hashes, every third page of a type is held out: no rule may be tuned on it. */
export function readPagesOfType(type: string) {
  const hash = (id: string) => createHash('sha256').update(id).digest('hex');
  return readLines<{ id: string; url: string; text: string | null; html: string }>(`page-types/${type}.jsonl.gz`)
    .sort((a, b) => (hash(a.id) < hash(b.id) ? -1 : 1))
    .map((page, index) => ({ ...page, isHeldOut: index % 3 === 2 }));
}

export const readArticles = () => readLines<{ title: string; text: string; keywords: string[] }>('keywords/docs.jsonl');

export const readSentences = () => readLines<{ text: string; score: number }>('sentiment/items.jsonl');
