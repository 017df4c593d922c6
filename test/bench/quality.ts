import { corpusDir } from '../support/corpus.js';
import { hasCorpus } from './quality-corpus.js';
import { figures } from './quality-figures.js';
import { printPageTypes } from './quality-page-types.js';
import { printTagRecall } from './quality-tags.js';

if (!hasCorpus) {
  console.error(`${corpusDir} lacks part of the corpus. Set CORPUS_DIR: see docs/text-processing.md.`);
  process.exit(1);
}

const printRow = (name: string, value: string, floor: string, baselines: string) =>
  console.log(name.padEnd(18) + value.padEnd(9) + floor.padEnd(7) + baselines);

printRow('', 'Feedlog', 'floor', 'baselines');
for (const { name, measure, digits, floor, baselines } of figures) {
  const value = await measure();
  printRow(name, value.toFixed(digits), floor.toFixed(digits), baselines);
  if (!(value >= floor)) process.exitCode = 1;
}
await printPageTypes();
await printTagRecall();
