import { scoreSentiment } from './sentiment.js';

const scoreOf = async (text: string) => (await scoreSentiment({ title: null, text })).score;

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
  ['Bicycle sales fell 10 percent in May.', 'negative'],
  ['Bicycle sales are down 2.6 percent.', 'negative'],
  ['Exports rose for a third month.', 'positive'],
  ['Unemployment fell to 4 percent.', 'positive'],
  ['The city saw a sharp drop in crime.', 'positive'],
  ['Road deaths climb again.', 'negative'],
  ['Profits tumble at the brewery.', 'negative'],
  ['The brewery cuts 300 jobs.', 'negative'],
  ['The brewery cuts emissions.', 'positive'],
  ['Food prices soar.', 'negative'],
  ['Its share price soared.', 'positive'],
  ['New car sales plunge 10 percent', 'negative'],
  ['Unemployment is at a record low.', 'positive'],
  ['Exports reach a ten-year high.', 'positive'],
  ['The economy contracted by 1 percent.', 'negative'],
  ['The sales contracts are in the drawer.', 'neutral'],
  ['The high street has two sales desks.', 'neutral'],
  ['Inflation cools.', 'positive'],
  ['Sales did not fall.', 'positive'],
  ['An earthquake hit the coast.', 'negative'],
  ['The leaves fall in autumn.', 'neutral'],
  ['She set up the sales desk.', 'neutral'],
  ['', 'neutral'],
])('calls "%s" %s', async (text, label) => {
  expect((await scoreSentiment({ title: null, text })).label).toBe(label);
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

it('counts the headline, unless it has no rated word', async () => {
  const text = 'Dealers sold 900 cars in May. The figures come from a trade body. Its next report is due in June.';
  expect((await scoreSentiment({ title: 'New car sales plunge 10 percent', text })).label).toBe('negative');
  expect((await scoreSentiment({ title: 'May', text: 'It was good.' })).score).toBe(await scoreOf('It was good.'));
});
