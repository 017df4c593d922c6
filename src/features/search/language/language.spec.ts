import Database from 'better-sqlite3';
import fc from 'fast-check';
import { oddText, SCALE, SEED } from '../../../../test/support/generators/generated-input.js';
import { parseSearch } from './parse.js';
import { foldWords } from './words.js';

const index = new Database(':memory:').exec("CREATE VIRTUAL TABLE texts USING fts5(body, tokenize='ascii')");
afterAll(() => index.close());

const options = { seed: SEED, numRuns: 500 * SCALE };

function finds(q: string, text: string) {
  index.prepare('REPLACE INTO texts (rowid, body) VALUES (1, ?)').run(foldWords(text));
  const terms = parseSearch(q);
  return terms && index.prepare('SELECT 1 FROM texts WHERE texts MATCH ?').all(terms.expression).length > 0;
}

it('finds any text by itself in quotes, unless it has no word', () => {
  fc.assert(
    fc.property(oddText, (text) => finds(`"${text.replace(/["“”„‟«»＂「」『』]/g, ' ')}"`, text) !== false),
    options,
  );
});

it('makes an expression that FTS5 takes of any query, up to the longest', () => {
  const long = fc.tuple(oddText, oddText).map(([a, b]) =>
    Array.from({ length: 500 }, (_, n) => a + String.fromCharCode(0x4e00 + n) + b)
      .join(' ')
      .slice(0, 1000),
  );
  fc.assert(
    fc.property(fc.oneof({ weight: 9, arbitrary: oddText }, long), (q) => {
      expect(() => finds(q, 'Post 1')).not.toThrow();
    }),
    options,
  );
});

it('splits a run of more indexCheckpoints than any script has, which would take quadratic time to normalise', () => {
  const words = foldWords(`क${'\u094d\u093c'.repeat(1000)}`).split(' ');
  expect(Math.max(...words.map(({ length }) => length))).toBeLessThanOrEqual(31);
});
