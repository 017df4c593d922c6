import { denied, nextStep, type Progress, requested, verified } from './hub-subscription.js';

const [MINUTE, DAY] = [60_000, 86_400_000];
const NEW: Progress = { pending: null, attempts: 0, nextRequestAt: 0, expiresAt: 0 };

it('asks a hub that never verifies less and less often, down to once a day', () => {
  let progress = NEW;
  const minutes = [1, 2, 3, 4, 5, 6].map(() => {
    progress = { ...progress, ...requested(progress, 'subscribe', 0) };
    return progress.nextRequestAt / MINUTE;
  });
  expect(minutes).toEqual([1, 10, 60, 360, 1440, 1440]);
});

it('renews before a lease ends, within 30 days, and never without pause', () => {
  const renewal = (seconds: number) => verified(seconds, MINUTE / 2, 0).nextRequestAt;
  expect([renewal(864_000), renewal(1e12), renewal(1)]).toEqual([8 * DAY, 24 * DAY, MINUTE / 2]);
});

it('waits a day after a denial, but not for a time that a wrong clock set', () => {
  const step = (progress: Progress, now: number) => nextStep({ ...progress, wanted: true }, now);
  expect([step(denied(0), DAY - 1), step(denied(0), DAY), step(denied(400 * DAY), 0)]).toEqual([
    'wait',
    'subscribe',
    'subscribe',
  ]);
});

it('unsubscribes once, and only from a lease that still runs', () => {
  const step = (progress: Partial<Progress>) => nextStep({ ...NEW, ...progress, wanted: false }, DAY);
  const running = { expiresAt: 2 * DAY };
  expect([step(running), step({ ...running, pending: 'unsubscribe' }), step({})]).toEqual([
    'unsubscribe',
    'delete',
    'delete',
  ]);
});
