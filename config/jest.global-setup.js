import config from './jest.config.js';

/** Says which log the tests use, and which are left out. Gets mongod once, ahead of the tests, which find it in MONGOD_BIN. */
export default async function globalSetup({ testNamePattern }) {
  console.error(
    process.env.TEST_EVENTSTORE_URL
      ? '\nThe contract suite and the end-to-end tests run on the EventStoreDB at TEST_EVENTSTORE_URL.'
      : '\nTEST_EVENTSTORE_URL is not set, so the end-to-end tests run on the embedded log. Skipped: the contract ' +
          'suite on EventStoreDB, and the tests of its client and its outages, of several processes and of moving a log there.',
  );
  if (testNamePattern === config.testNamePattern)
    console.error('Skipped: the tests marked [slow], to keep this run short. `npm run test:all` runs them too.');
  if (process.env.MONGOD_BIN) return;
  const { findMongod } = await import('../dist/platform/mongo/server/mongod-binary.js');
  process.env.MONGOD_BIN = await findMongod(undefined, console.error);
}
