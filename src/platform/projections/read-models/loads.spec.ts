import { TooMuchAtOnce } from '../../mongo/find-all.js';
import { Loads } from './loads.js';

it('shares loads, and loads a key again on its own if a load that it joined was too large', async () => {
  const fetched: unknown[] = [];
  const loads = new Loads({
    async fetch({ keys, maxAnswers }) {
      fetched.push(keys);
      if (keys.length > maxAnswers) throw new TooMuchAtOnce();
    },
    finish: ({ keys }) => new Map(keys.map((key) => [key, `value of ${key}`])),
  });
  const [many, one] = [loads.of([1, 2], 2), loads.of([2], Infinity)];
  await Promise.all([many, loads.of([2, 3], 2)].map((load) => expect(load).rejects.toThrow(TooMuchAtOnce)));
  expect((await one).get(2)).toBe('value of 2');
  expect(fetched).toEqual([[1, 2, 3], [2]]);
});
