import type { Consumer } from '../runner/consumer.js';
import type { Difference, Replay } from './replay.js';

/** A projection that can be compared with a replay of the log. */
export interface Verifiable {
  /** Fills scratch storage from `replay`, and reports each way in which the live generation differs from it. */
  verify(replay: Replay, report: (difference: Difference) => void): Promise<void>;
}

export function isVerifiable(consumer: Consumer): consumer is Consumer & Verifiable {
  return 'verify' in consumer;
}
