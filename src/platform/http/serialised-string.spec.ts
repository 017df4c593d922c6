import fc from 'fast-check';
import { serialiseAnswer, SerialisedString } from './serialised-string.js';

it('gives the JSON that plain strings would, in an answer and outside one', () => {
  const item = fc.record({ other: fc.jsonValue({ maxDepth: 2 }), text: fc.string({ unit: 'binary' }) });
  fc.assert(
    fc.property(fc.array(item), (plain) => {
      const items = plain.map((each) => ({
        ...each,
        text: new SerialisedString(Buffer.from(JSON.stringify(each.text))),
      }));
      expect(serialiseAnswer({ items }).toString()).toBe(JSON.stringify({ items: plain }));
      expect(JSON.stringify(items)).toBe(JSON.stringify(plain));
    }),
    { seed: 1 },
  );
});
