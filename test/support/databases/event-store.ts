import { randomBytes } from 'node:crypto';

export const EVENTSTORE_URL = process.env.TEST_EVENTSTORE_URL ?? '';

/** For tests that need a real EventStoreDB. */
export const describeWithEventStore = EVENTSTORE_URL ? describe : describe.skip;

/** The settings of an empty log on the EventStoreDB at `url`, or none, which means the embedded log. */
export function newLogSettings(url = EVENTSTORE_URL): Record<string, string> {
  return url ? { EVENTSTORE_URL: url, EVENTSTORE_NAMESPACE: `test_${randomBytes(8).toString('hex')}` } : {};
}
