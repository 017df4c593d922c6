import { randomBytes } from 'node:crypto';

export const EVENTSTORE_URL = process.env.TEST_EVENTSTORE_URL ?? '';

/** For tests that need a real EventStoreDB. A function, since benchmarks load this file without Jest. */
export function describeWithEventStore(name: string, tests: () => void) {
  (EVENTSTORE_URL ? describe : describe.skip)(name, tests);
}

/** The settings of an empty log on the EventStoreDB at `url`, or none, which means the embedded log. */
export function newLogSettings(url = EVENTSTORE_URL): Record<string, string> {
  return url ? { EVENTSTORE_URL: url, EVENTSTORE_NAMESPACE: `test_${randomBytes(8).toString('hex')}` } : {};
}
