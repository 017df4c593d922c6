import fc from 'fast-check';
import { type Diff, diffTexts } from './text-diff.js';

const without = (diff: Diff, side: string) => diff.map(({ op, text }) => (op === side ? '' : text)).join('');

it('loses nothing of either text', () => {
  const text = fc.array(fc.constantFrom('a', 'é', ' ', '\n', '<', '>', '<p>', '語', '😀')).map((all) => all.join(''));
  fc.assert(
    fc.property(text, text, (before, after) => {
      const [diff] = diffTexts([[before, after]]);
      expect([without(diff!, 'added'), without(diff!, 'removed')]).toEqual([before, after]);
    }),
    { seed: 1 },
  );
});

it('gives texts that have too little in common as replaced whole', () => {
  const words = (letter: string) => Array.from({ length: 2000 }, (_, index) => letter + index).join(' ');
  expect(diffTexts([[words('a'), words('b')]])).toEqual([
    [
      { op: 'removed', text: words('a') },
      { op: 'added', text: words('b') },
    ],
  ]);
});
