import { setImmediate as nextTurn } from 'node:timers/promises';
import { SharedCatchUpReader } from './shared-catch-up-reader.js';

const END = 40;

/** A log with one event to a page: of type `odd` at odd positions, and `even` at the others. */
function newStore() {
  const reads: number[] = [];
  const wants = (types, { type }) => types.has(type);
  const readAll = async (after, types) => {
    reads.push(after);
    const event = { position: after + 1, type: after % 2 ? 'even' : 'odd' };
    return { events: wants(types, event) ? [event] : [], position: event.position };
  };
  return { reads, wants, readAll };
}

async function drain(cursor) {
  const seen = { positions: [], reached: 0 };
  for (let page = await cursor.next(); page; page = await cursor.next()) {
    seen.positions.push(...page.events.map(({ position }) => position));
    seen.reached = page.position;
  }
  return seen;
}

const everyOther = (first: number) => Array.from({ length: END / 2 }, (_, index) => first + 2 * index);

it('reads each page once, and gives each cursor its own events', async () => {
  const store = newStore();
  const cursors = ['odd', 'even', 'none'].map((type) => SharedCatchUpReader.join(store, new Set([type]), 0, END));
  expect(await Promise.all(cursors.map(drain))).toEqual([
    { positions: everyOther(1), reached: END },
    { positions: everyOther(2), reached: END },
    { positions: [], reached: END },
  ]);
  expect(store.reads).toHaveLength(END);
});

it('waits a while for a stalled cursor, and then goes on without it', async () => {
  const store = newStore();
  const [quick, stalled] = ['odd', 'even'].map((type) => SharedCatchUpReader.join(store, new Set([type]), 0, END));
  const reading = drain(quick);
  for (let turn = 0; turn < END; turn++) await nextTurn();
  expect(store.reads.length).toBeLessThan(END / 2);
  expect((await reading).positions).toEqual(everyOther(1));
  expect(await stalled.next()).toBeUndefined();
});

it('gives a new reader to a cursor that joins after reading has begun', async () => {
  const store = newStore();
  const first = SharedCatchUpReader.join(store, new Set(['odd']), 0, END);
  await first.next();
  expect((await drain(SharedCatchUpReader.join(store, new Set(['even']), 0, END))).positions).toEqual(everyOther(2));
});
