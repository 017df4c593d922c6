import { describeWithEventStore, EVENTSTORE_URL } from '../support/databases/event-store.js';
import { built, emptyLog, everything, following, open, record } from '../support/databases/logs.js';
import { until } from '../support/until.js';

const { MAX_APPEND_BYTES, NO_STREAM, recordBytes, StreamErased, WrongRevision } = await built(
  'platform/event-log/event-log.js',
);

const ids = (records: { id: string }[]) => records.map(({ id }) => id);
const many = (count: number, data = {}, type?: string) => Array.from({ length: count }, () => record(data, type));

describe('the embedded log', () => contract(''));
describeWithEventStore('EventStoreDB', () => contract(EVENTSTORE_URL));

function contract(url: string) {
  const newLog = () => open(emptyLog(url));

  it('gives back the text that it took, with dense revisions and rising positions', async () => {
    const log = await newLog();
    const records = [record({ text: 'é 漢 😀 \0 \ud800' }), { ...record(), data: '{ "big": 12345678901234567890 }' }];
    const position = await log.append('a', NO_STREAM, records);

    const read = await log.readStream('a', 0, 10);
    expect(read).toEqual([
      { ...records[0], stream: 'a', revision: 0, position: expect.any(Number) },
      { ...records[1], stream: 'a', revision: 1, position },
    ]);
    expect(read[0]!.position).toBeLessThan(position);
    expect(await everything(log)).toEqual(read);
    expect(await log.head()).toBeGreaterThanOrEqual(position);
  });

  it('gives back damaged data and metadata unchanged', async () => {
    const log = await newLog();
    const records = ['{"cut":', 'text', '"text"', '', 'null', '{\n}'].map((data) => ({
      ...record(),
      data,
      metadata: data,
    }));
    await log.append('a', NO_STREAM, records);
    expect(await log.readStream('a', 0, 10)).toMatchObject(records);
    expect(await everything(log)).toMatchObject(records);
  });

  it('reads a part of a stream, and nothing of a missing one or past the end', async () => {
    const log = await newLog();
    const records = many(5);
    await log.append('a', NO_STREAM, records);
    expect(ids(await log.readStream('a', 1, 3))).toEqual(ids(records.slice(1, 4)));
    expect(await log.readStream('a', 5, 3)).toEqual([]);
    expect(await log.readStream('b', 0, 3)).toEqual([]);
  });

  it('refuses any revision but the last, and writes nothing then', async () => {
    const log = await newLog();
    await expect(log.append('a', 0, many(1))).rejects.toThrow(WrongRevision);
    await log.append('a', NO_STREAM, many(2));
    for (const revision of [NO_STREAM, 0, 2])
      await expect(log.append('a', revision, many(2))).rejects.toThrow(WrongRevision);
    await log.append('a', 1, many(1));
    expect(await everything(log)).toHaveLength(3);
  });

  it('lets one of many appends at the same revision win', async () => {
    const log = await newLog();
    const outcomes = await Promise.allSettled(many(20).map((each) => log.append('a', NO_STREAM, [each])));
    expect(outcomes.filter(({ status }) => status === 'fulfilled')).toHaveLength(1);
    expect(await everything(log)).toHaveLength(1);
  });

  it('takes an append of the largest size, and refuses one byte more', async () => {
    const log = await newLog();
    const filling = (bytes: number) => record('x'.repeat(bytes - recordBytes(record(''))));
    await expect(log.append('a', NO_STREAM, [filling(MAX_APPEND_BYTES + 1)])).rejects.toThrow(/at most/);
    await log.append('a', NO_STREAM, [filling(MAX_APPEND_BYTES)]);
    expect((await log.readStream('a', 0, 1)).map(recordBytes)).toEqual([MAX_APPEND_BYTES]);
  });

  it('pages through many small records and through large ones', async () => {
    const log = await newLog();
    const [small, large] = [many(2500), many(8, { text: 'x'.repeat(900_000) })];
    const afterSmall = await log.append('small', NO_STREAM, small);
    for (const [index, each] of large.entries()) await log.append('large', index - 1, [each]);

    expect(ids(await everything(log))).toEqual(ids([...small, ...large]));
    expect((await log.readAll(0)).records.length).toBeLessThan(small.length);
    expect((await log.readAll(afterSmall)).records.length).toBeLessThan(4);
  });

  it('pages backwards through the same records', async () => {
    const log = await newLog();
    const [small, large] = [many(2500), many(4, { text: 'x'.repeat(900_000) })];
    await log.append('small', NO_STREAM, [...small, record({}, 'Noise')]);
    for (const [index, each] of large.entries()) await log.append('large', index - 1, [each]);

    const seen = [];
    for (let before = Infinity; before > 0;) {
      const { records, position } = await log.readBack(before, new Set(['Noise']));
      expect(records.length).toBeLessThan(small.length);
      seen.push(...records);
      before = position;
    }
    expect(ids(seen)).toEqual(ids([...small, ...large]).reverse());
  });

  it('skips types by their whole name, and still gets to the end', async () => {
    const log = await newLog();
    const [first, wanted] = [record({}, 'Noise'), record({}, 'NoiseHeard')];
    const start = await log.append('a', NO_STREAM, [first]);
    const end = await log.append('a', 0, [...many(700, {}, 'Noise'), wanted, record({}, 'Hum')]);
    const skip = new Set(['Noise', 'Hum']);
    for (const after of [0, start]) expect(ids(await everything(log, skip, after))).toEqual([wanted.id]);
    const [{ position }] = await log.readStream('a', 701, 1);
    expect((await log.readAll(position, skip)).position).toBeGreaterThanOrEqual(end);
  });

  it('follows from a position into what comes later, in order and once, until told to stop', async () => {
    const log = await newLog();
    const start = await log.append('before', NO_STREAM, many(3));
    await log.append('a', NO_STREAM, many(300));
    const seen = following(log, start);
    await Promise.all(many(100).map((each, index) => log.append(`live-${index}`, NO_STREAM, [each])));
    const head = await log.head();
    await until(() => seen.position >= head);
    await seen.stop();
    expect(seen.records).toHaveLength(400);
    expect(seen.records).toEqual(await everything(log, undefined, start));
  });

  it('bars an erased stream for ever, even one that never began', async () => {
    const log = await newLog();
    await log.append('a', NO_STREAM, many(2));
    for (const stream of ['a', 'a', 'never']) {
      await log.erase(stream);
      await expect(log.readStream(stream, 0, 1)).rejects.toThrow(StreamErased);
      for (const revision of [NO_STREAM, 1])
        await expect(log.append(stream, revision, many(1))).rejects.toThrow(StreamErased);
    }
  });

  it('reaches its head when the last thing done was to erase, and shows no tombstone', async () => {
    const log = await newLog();
    await log.append('kept', NO_STREAM, many(1));
    const erased = await log.append('a', NO_STREAM, many(2));
    await log.erase('a');
    const head = await log.head();
    expect(head).toBeGreaterThanOrEqual(erased);
    const seen = following(log);
    await until(() => seen.position >= head);
    expect((await log.readAll(0)).position).toBeGreaterThanOrEqual(head);
    expect(new Set([...seen.records, ...(await everything(log))].map(({ type }) => type))).toEqual(new Set(['Noted']));
  });

  it('reads a truncated stream from the cut on, and keeps its revisions', async () => {
    const log = await newLog();
    const records = many(1500);
    await log.append('a', NO_STREAM, records);
    await log.append('other', NO_STREAM, many(2));
    await log.truncate('a', 1400);
    expect(await log.readStream('a', 0, 2)).toMatchObject([
      { ...records[1400], revision: 1400 },
      { ...records[1401], revision: 1401 },
    ]);
    expect(ids(await log.readStream('a', 1390, 200))).toEqual(ids(records.slice(1400)));
    expect(ids(await log.readStream('a', 1498, 200))).toEqual(ids(records.slice(1498)));
    expect(await log.readStream('other', 0, 5)).toHaveLength(2);

    await expect(log.append('a', NO_STREAM, many(1))).rejects.toThrow(WrongRevision);
    await log.append('a', 1499, many(1));
    expect((await everything(log)).at(-1)).toMatchObject({ stream: 'a', revision: 1500 });
  });

  it('never brings truncated records back, even when truncations race', async () => {
    const log = await newLog();
    await log.append('a', NO_STREAM, many(10));
    await Promise.all([2, 7, 5, 7, 3].map((revision) => log.truncate('a', revision)));
    for (const revision of [7, 1, 0]) await log.truncate('a', revision);
    expect((await log.readStream('a', 0, 10)).map(({ revision }) => revision)).toEqual([7, 8, 9]);
  });

  it('refuses to truncate the last record of a stream, and leaves an erased stream erased', async () => {
    const log = await newLog();
    await log.append('a', NO_STREAM, many(3));
    await expect(log.truncate('a', 3)).rejects.toThrow('has not reached revision 3');
    await expect(log.truncate('missing', 1)).rejects.toThrow('has not reached revision 1');
    expect(await log.readStream('a', 0, 10)).toHaveLength(3);
    await log.truncate('a', 1);
    await log.erase('a');
    await log.truncate('a', 2);
    await expect(log.readStream('a', 0, 1)).rejects.toThrow(StreamErased);
  });

  it('keeps a large event whole when truncating at it, and has no event at a truncated revision', async () => {
    const log = await newLog();
    const { EventStore } = await built('platform/event-log/event-store.js');
    const { EventCodec } = await built('platform/event-log/event-codec.js');
    const store = new EventStore(log, new EventCodec({ Noted: {} }));
    const texts = ['a'.repeat(400_000), 'b', 'c'.repeat(400_000), 'd'];
    const cause = { actor: null, correlationId: 'x', causationId: 'x' };
    const { events, records } = store.prepare(
      'a',
      NO_STREAM,
      cause,
      texts.map((data) => ({ type: 'Noted', data })),
    );
    await store.append('a', NO_STREAM, records);
    await store.truncate('a', events[2].revision);

    const page = await store.readPage('a', NO_STREAM);
    expect(page).toMatchObject({ truncated: true, events: [{ data: texts[2] }, { data: 'd' }] });
    await expect(store.at('a', events[1].revision)).rejects.toThrow(StreamErased);
    await log.truncate('a', events[2].revision - 1);
    expect((await store.readPage('a', NO_STREAM)).events).toMatchObject([{ data: 'd' }]);
    for (const event of (await store.readAll(0)).events) expect(event.unreadable).toBeUndefined();
  });

  it('shows a second reader what it holds, and another log none of it', async () => {
    const settings = emptyLog(url);
    const [log, other] = [await open(settings), await newLog()];
    const records = many(2);
    await log.append('a', NO_STREAM, records);
    await other.append('a', NO_STREAM, many(1));
    expect(ids(await everything(await open(settings)))).toEqual(ids(records));
  });
}
