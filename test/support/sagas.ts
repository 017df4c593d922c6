import type { Feedlog } from './feedlog.js';
import { until } from './until.js';

/** Waits until the sagas have answered every event so far. The jobs that they queued may still be running. */
export function sagasCaughtUp({ operator }: Feedlog) {
  return until(async () => (await operator.list('/admin/sagas')).every(({ lag }) => lag === 0));
}
