import { once } from 'node:events';
import { afterTest, built, emptyLog, open } from '../support/databases/logs.js';

const { Aggregates } = await built('platform/event-log/aggregates/aggregates.js');
const { EventCodec } = await built('platform/event-log/event-codec.js');
const { EventStore } = await built('platform/event-log/event-store.js');
const { ownCause } = await built('platform/event-log/event.js');
const { LogTail, TailBehind } = await built('platform/event-log/log-tail.js');

it('neither confirms a write nor serves reads while the tail has not seen that write', async () => {
  const log = await open(emptyLog());
  const stall = new AbortController();
  const follow = log.follow.bind(log);
  log.follow = async function* (after, signal) {
    await once(stall.signal, 'abort');
    yield* follow(after, signal);
  };
  const codec = new EventCodec({ Noted: {} });
  const store = new EventStore(log, codec);
  const tail = new LogTail(log, store, await log.head());
  afterTest(() => (stall.abort(), tail.onApplicationShutdown()));
  const aggregates = new Aggregates(store, tail, undefined, codec);
  const counter = { initial: () => 0, evolve: (count) => count + 1 };

  const write = aggregates.decide(counter, 'notes', ownCause('test'), () => [{ type: 'Noted', data: {} }]);
  await expect(write).rejects.toMatchObject({ status: 503, message: expect.stringContaining('saved') });
  await expect(tail.catchUp()).rejects.toThrow(TailBehind);

  stall.abort();
  await tail.catchUp();
  expect(await aggregates.read(counter, 'notes', (count) => count)).toBe(1);
});
