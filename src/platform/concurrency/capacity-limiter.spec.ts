import { CapacityLimiter } from './capacity-limiter.js';
import { TooMany, Unavailable } from '../primitives/problems.js';

it('refuses a holder past their share and everyone past the total, until some is given back', () => {
  const allowance = new CapacityLimiter({ what: 'bytes', total: 10, each: 6 });
  const giveBack = allowance.take('ann', 6);
  expect(() => allowance.take('ann')).toThrow(TooMany);
  allowance.take('bob', 4);
  expect(() => allowance.take('cy')).toThrow(Unavailable);
  giveBack();
  giveBack();
  allowance.take('ann', 6);
  expect(() => allowance.take('cy')).toThrow(Unavailable);
});

it('lets one thing in that is larger than the total', () => {
  const allowance = new CapacityLimiter({ what: 'bytes', total: 10, each: 6 });
  allowance.take('ann', 11);
  expect(() => allowance.take('bob')).toThrow(Unavailable);
});
