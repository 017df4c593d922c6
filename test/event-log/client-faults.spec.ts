// Each test meets one fault of @eventstore/db-client 6.2.1 on a real server, and checks that the adapter contains it.
import { EventStoreDBClient, type ResolvedEvent } from '@eventstore/db-client';
import { jest } from '@jest/globals';
import { Session } from '../../src/platform/event-log/eventstoredb/session.js';
import { describeWithEventStore, EVENTSTORE_URL } from '../support/databases/event-store.js';
import { FaultProxy } from '../support/faults/fault-proxy.js';
import { afterTest, emptyLog, everything, following, open, record } from '../support/databases/logs.js';
import { until } from '../support/until.js';

const ids = (records: { id: string }[]) => records.map(({ id }) => id);

async function logBehindProxy() {
  const proxy = new FaultProxy();
  afterTest(() => proxy.close());
  return { proxy, log: await open(emptyLog(await proxy.before(EVENTSTORE_URL))) };
}

/** Reads a stream as any other program would, with the client's own parsing. */
async function readWithClient(stream: string) {
  const client = EventStoreDBClient.connectionString(EVENTSTORE_URL);
  afterTest(() => client.dispose());
  return ((await client.readStream(stream).toArray()) as ResolvedEvent[]).map(({ event }) => event!);
}

describeWithEventStore("EventStoreDB's client", () => {
  it('loses the stored text of JSON events, which is why exact-events.ts exists', async () => {
    const settings = emptyLog(EVENTSTORE_URL);
    const log = await open(settings);
    const stream = `${settings.EVENTSTORE_NAMESPACE}.a`;
    const metadata = '{ "big": 12345678901234567891 }';
    await log.append('a', -1, [{ ...record(), metadata }]);

    const [parsed] = await readWithClient(stream);
    expect(JSON.stringify(parsed!.metadata)).toBe('{"big":12345678901234567000}');
    expect(await log.readStream('a', 0, 1)).toMatchObject([{ metadata }]);
  });

  it('shows ordinary events to other programs as JSON, and damaged ones as their bytes', async () => {
    const settings = emptyLog(EVENTSTORE_URL);
    await (await open(settings)).append('a', -1, [record({ title: 'é' }), { ...record(), data: '{"title":' }]);
    const [ordinary, damaged] = await readWithClient(`${settings.EVENTSTORE_NAMESPACE}.a`);
    expect(ordinary).toMatchObject({ isJson: true, data: { title: 'é' }, metadata: { v: 1 } });
    expect(Buffer.from(damaged!.data as Uint8Array).toString()).toBe('{"title":');
  });

  it('raises no unhandled rejection when the connection drops under many appends, and stores each once', async () => {
    const { proxy, log } = await logBehindProxy();
    const records = Array.from({ length: 60 }, () => record({ text: 'Dropped '.repeat(10_000) }));
    const sending = proxy.loseAnswerTo('Dropped');
    const appends = Promise.all(records.map((each, index) => log.append(`stream-${index}`, -1, [each])));
    await sending;
    proxy.set('shut');
    proxy.set('open');
    await appends;
    expect(ids(await everything(log)).sort()).toEqual(ids(records).sort());
  });

  it('gets a new socket when the old one has gone silent, and follows on without a gap', async () => {
    const { proxy, log } = await logBehindProxy();
    const seen = following(log, await log.head());
    const records = [record({ text: 'Unanswered' }), record()];
    void proxy.loseAnswerTo('Unanswered');
    await log.append('a', -1, [records[0]!]);
    const position = await log.append('a', 0, [records[1]!]);
    await until(() => seen.position >= position);
    expect(ids(seen.records)).toEqual(ids(records));
  });

  it('fails reads on a frozen server, rather than hanging or giving a short result', async () => {
    const { proxy, log } = await logBehindProxy();
    await log.append('a', -1, [record()]);
    proxy.set('frozen');
    const reads = [log.readStream('a', 0, 1), log.head(), log.readAll(0), log.readBack(Infinity)];
    await Promise.all(reads.map((read) => expect(read).rejects.toThrow('cannot be reached')));
    expect(log.reachable).toBe(false);
  });

  it('fails only that append when its data is nested too deeply to print', async () => {
    const log = await open(emptyLog(EVENTSTORE_URL));
    const data = '['.repeat(100_000) + ']'.repeat(100_000);
    await expect(log.append('a', -1, [{ ...record(), data }])).rejects.toThrow('call stack');
    expect(log.reachable).toBe(true);
  });

  it("appends when this machine's clock is behind the server's", async () => {
    const log = await open(emptyLog(EVENTSTORE_URL));
    const now = Date.now;
    const clock = jest.spyOn(Date, 'now').mockImplementation(() => now() - 60_000);
    afterTest(() => clock.mockRestore());
    expect(await log.append('a', -1, [record()])).toBeGreaterThan(0);
  });

  it('names the clock as a cause when it is further behind than the longest deadline', async () => {
    const session = new Session(EVENTSTORE_URL);
    afterTest(() => session.end(new Error('The test is over.')));
    await session.connect();
    const now = Date.now;
    const clock = jest.spyOn(Date, 'now').mockImplementation(() => now() - 400 * 86_400_000);
    afterTest(() => clock.mockRestore());
    const stream = `${emptyLog(EVENTSTORE_URL).EVENTSTORE_NAMESPACE}.a`;
    await expect(session.append(stream, -1, [record()])).rejects.toMatchObject({
      cause: { message: expect.stringContaining('clock') },
    });
  });
});
