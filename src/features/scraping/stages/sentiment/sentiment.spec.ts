import { scoreSentiment } from './sentiment.js';

const scoreOf = async (text: string) => (await scoreSentiment(text)).score;

it.each([
  ['What a wonderful little hotel.', 'positive'],
  ['The plot is tedious and the jokes fall apart in a terrible last act.', 'negative'],
  ['The train leaves at nine from the second platform.', 'neutral'],
  ['The train does not stop here.', 'neutral'],
  ['The soup wasn’t good.', 'negative'],
  ['The soup was not bad.', 'positive'],
  ['It is not only cheerful, it is clever.', 'positive'],
  ['The view is lovely, but the rooms are awful.', 'negative'],
  ['The kettle stopped working.', 'negative'],
  ['A constructor has a prototype.', 'neutral'],
  ['', 'neutral'],
])('calls "%s" %s', async (text, label) => {
  expect((await scoreSentiment(text)).label).toBe(label);
});

it('scores stronger words higher', async () => {
  expect(await scoreOf('It is very good.')).toBeGreaterThan(await scoreOf('It is rather good.'));
  expect(await scoreOf('It is superb.')).toBeGreaterThan(await scoreOf('It is decent.'));
});

it('does not grow with the length of the text', async () => {
  const review = 'The food was good. We sat by the window. ';
  expect(await scoreOf(review.repeat(2000))).toBe(await scoreOf(review));
  expect(await scoreOf('superb '.repeat(10_000))).toBeLessThanOrEqual(1);
});
