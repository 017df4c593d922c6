import { hasCorpus } from '../bench/quality-corpus.js';
import { figures } from '../bench/quality-figures.js';
import { corpusDir } from '../support/corpus.js';

if (!hasCorpus) console.warn(`Skipped the text quality floors: ${corpusDir} has no corpus. Set CORPUS_DIR.`);

(hasCorpus ? it : it.skip).each(figures)(
  '$name is at least $floor on the corpus [slow]',
  async ({ measure, floor }) => {
    expect(await measure()).toBeGreaterThanOrEqual(floor);
  },
  300_000,
);
