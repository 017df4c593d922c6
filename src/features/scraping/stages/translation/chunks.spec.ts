import fc from 'fast-check';
import { assemble, toBatches, toPieces } from './chunks.js';

const words = (text, limit) => toPieces(text, limit).flatMap((piece) => (piece.words ? piece.text : []));

it('loses nothing, keeps within the limits and splits no character', () => {
  const unit = fc.constantFrom(
    'a',
    'Word',
    ' ',
    '. ',
    '\n',
    '\r\n',
    '\t',
    '語',
    '。',
    '😀',
    '𠀀',
    '\u0301',
    '\u{e0100}',
    '42',
  );
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 200, size: 'max' }), fc.integer({ min: 2, max: 60 }), (text, limit) => {
      expect(assemble(toPieces(text, limit), new Map(), '')).toBe(text);
      const texts = words(text, limit);
      const batches = toBatches(texts, { characters: limit, texts: 3 });
      expect(batches.flat()).toEqual(texts);
      expect(batches.filter((batch) => batch.length > 3 || batch.join('\n\n').length > limit)).toEqual([]);
      expect(texts.filter((each) => !each.isWellFormed() || each.includes('\n'))).toEqual([]);
    }),
    { seed: 1, numRuns: 300 },
  );
});

it('cuts between sentences if it can, and else between words', () => {
  expect(words('One is here. Two is over there. Three.', 25)).toEqual(['One is here.', 'Two is over there. Three.']);
  expect(words('alpha beta gamma delta', 13)).toEqual(['alpha beta', 'gamma delta']);
});

it('puts a space between translated sentences that had none', () => {
  const translations = new Map([
    ['你好。', 'Hello.'],
    ['再见。', 'Goodbye.'],
  ]);
  expect(assemble(toPieces('你好。再见。', 4), translations, ' ')).toBe('Hello. Goodbye.');
});
