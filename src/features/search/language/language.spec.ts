import fc from 'fast-check';
import { oddText, SCALE, SEED } from '../../../../test/support/generators/generated-input.js';
import { Invalid } from '../../../platform/primitives/problems.js';
import { valuesOf } from '../../../platform/primitives/ranges.js';
import { type EntryToMatch, matchEntries } from './match-entries.js';
import { MAX_DATES, MAX_NESTING } from './parse.js';
import { compileQuery, matchesNothing } from './query.js';
import { foldWords } from './words.js';

const options = { seed: SEED, numRuns: 500 * SCALE };
const NOW = Date.parse('2024-05-20T00:00Z');
const EMPTY = { id: 1, sortKey: 0, title: '', html: [], author: null, tags: [], url: null };

function found(q: string, entries: Partial<EntryToMatch>[]) {
  const numbered = entries.map((entry, id) => ({ ...EMPTY, ...entry, id }));
  return [...valuesOf(matchEntries([compileQuery(q, NOW)], numbered)[0]!)];
}

function finds(q: string, title: string) {
  return matchesNothing(compileQuery(q)) ? undefined : found(q, [{ title }]).length > 0;
}

it('takes an emoji that is also a text symbol for a word, however it is typed', () => {
  expect(['❤️', '❤', '✈️', 'sale ✈️'].map((q) => finds(q, 'Sale❤️ now'))).toEqual([true, true, false, false]);
});

const ENTRIES = [
  {
    title: 'Red fox',
    html: ['<p>A dog in Portland, OR</p>'],
    author: 'Zoë Adams',
    tags: ['Wild life', 'News'],
    url: 'https://www.example.com/caf%C3%A9/1',
    sortKey: Date.parse('2023-12-31T23:59:59Z'),
  },
  {
    title: 'Grey dog',
    html: ['<p>Adams calls f(x) before: 2024-02-30</p>'],
    url: 'http://blog.example.org/fox',
    sortKey: Date.parse('2024-01-01T00:00Z'),
  },
  { title: 'Cat', html: ['<p>A red title</p>'], tags: ['猫科'], sortKey: Date.parse('2024-05-17T12:00Z') },
];

it.each([
  ['fox OR cat', '0 2'],
  ['fox or cat', ''],
  ['red fox OR grey', '0 1'],
  ['red (fox OR grey)', '0'],
  ['(red OR grey)(dog OR f(x))', '0 1'],
  ['(cat OR "grey dog', '1 2'],
  ['fox) OR cat)', '0 2'],
  ['-(fox OR cat)', '1'],
  ['cat OR -red', '1 2'],
  ['-cat OR -red', '0 1'],
  ['(ca* OR fo*) -dog', '2'],
  ['portland OR', '0'],
  ['OR', '0'],
  ['() OR ?!', ''],
  ['x(f)', ''],
  ['title:dog', '1'],
  ['Title:"red fox"', '0'],
  ['title:(dog OR red)', '0 1'],
  ['dog -title:dog', '0'],
  ['dog title:-dog', '0'],
  ['title: red', '2'],
  ['author:zoe', '0'],
  ['author:ada*', '0'],
  ['adams', '1'],
  ['title:adams OR ¡adams -dog OR §news OR ¿example', ''],
  ['tag:"wild life" tag:news', '0'],
  ['tag:"life news"', ''],
  ['tag:猫', '2'],
  ['url:example.com', '0'],
  ['url:https://example.com/café', '0'],
  ['$ OR cat', '2'],
  ['cat OR $', '2'],
  ['url:fox', '1'],
  ['date:2024', '1 2'],
  ['date:2023-12 OR date:2024-05-17', '0 2'],
  ['before:2024', '0'],
  ['until:2024-01-01', '0 1'],
  ['after:2024-01-01 dog', '1'],
  ['since:2024-05-17T13:00+01:00', '2'],
  ['since:2024-05-17T12:00:01', ''],
  ['since:3d', '2'],
  ['-since:1w', '0 1'],
  ['before:2024-02-30', '1'],
])('%s finds [%s]', (q, expected) => {
  expect(found(q, ENTRIES).join(' ')).toBe(expected);
});

it('gives any mixture of AND, OR, exclusions and dates its meaning in logic', () => {
  const entries = Array.from({ length: 16 }, (_, bits) => ({
    title: ['a', 'b', 'c'].filter((_, bit) => bits & (1 << bit)).join(' '),
    sortKey: bits & 8 ? NOW : 0,
  }));
  type Formula = { q: string; holds: (bits: number) => boolean };
  const { formula } = fc.letrec<{ formula: Formula }>((tie) => ({
    formula: fc.oneof(
      { maxDepth: 4 },
      fc.nat(3).map((bit) => ({
        q: ['a', 'b', 'title:c', 'since:2024'][bit]!,
        holds: (bits: number) => Boolean(bits & (1 << bit)),
      })),
      tie('formula').map(({ q, holds }) => ({ q: `-(${q})`, holds: (bits: number) => !holds(bits) })),
      fc.tuple(tie('formula'), tie('formula'), fc.boolean()).map(([a, b, either]) => ({
        q: `(${a.q} ${either ? 'OR' : ''} ${b.q})`,
        holds: (bits: number) => (either ? a.holds(bits) || b.holds(bits) : a.holds(bits) && b.holds(bits)),
      })),
    ),
  }));
  fc.assert(
    fc.property(formula, ({ q, holds }) => {
      expect(found(q, entries)).toEqual([...entries.keys()].filter(holds));
    }),
    options,
  );
});

it('answers a query at its limits, and refuses one past them', () => {
  const nested = (depth: number, level: string) => `${level.repeat(depth)}fox`;
  for (const level of ['a OR -b OR c -d (', 'a OR -b OR c -d -(', '-a OR b e -d -title:(']) {
    expect(() => found(nested(MAX_NESTING, level), ENTRIES)).not.toThrow();
    expect(() => compileQuery(nested(MAX_NESTING + 1, level))).toThrow(Invalid);
  }
  expect(found('since:2024 '.repeat(MAX_DATES), ENTRIES)).toEqual([1, 2]);
  expect(() => compileQuery('since:2024 '.repeat(MAX_DATES + 1))).toThrow(Invalid);
});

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
      fc.pre(q.split(/[(（]/).length <= MAX_NESTING);
      expect(() => finds(q, 'Post 1')).not.toThrow();
    }),
    options,
  );
});

it('splits a run of more indexCheckpoints than any script has, which would take quadratic time to normalise', () => {
  const words = foldWords(`क${'\u094d\u093c'.repeat(1000)}`).split(' ');
  expect(Math.max(...words.map(({ length }) => length))).toBeLessThanOrEqual(31);
});
