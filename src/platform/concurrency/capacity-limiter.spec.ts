import { CapacityLimiter } from './capacity-limiter.js';
import { TooMany, Unavailable } from '../primitives/problems.js';

it('refuses a holder past their share and everyone past the total, until some is given back', () => {
  const limiter = new CapacityLimiter({ what: 'bytes', total: 10, each: 6 });
  const giveBack = limiter.take('ann', 6);
  expect(() => limiter.take('ann')).toThrow(TooMany);
  limiter.take('bob', 4);
  expect(() => limiter.take('cy')).toThrow(Unavailable);
  giveBack();
  giveBack();
  limiter.take('ann', 6);
  expect(() => limiter.take('cy')).toThrow(Unavailable);
});

it('lets one thing in that is larger than the total', () => {
  const limiter = new CapacityLimiter({ what: 'bytes', total: 10, each: 6 });
  limiter.take('ann', 11);
  expect(() => limiter.take('bob')).toThrow(Unavailable);
});
